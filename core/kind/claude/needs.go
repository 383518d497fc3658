package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// providerVariables has the prefixes of what each cloud's own libraries read.
var providerVariables = map[string][]string{
	"CLAUDE_CODE_USE_BEDROCK":       {"AWS_"},
	"CLAUDE_CODE_USE_MANTLE":        {"AWS_"},
	"CLAUDE_CODE_USE_ANTHROPIC_AWS": {"AWS_"},
	"CLAUDE_CODE_USE_VERTEX":        {"GOOGLE_", "GCLOUD_", "CLOUDSDK_", "GCE_METADATA_"},
	"CLAUDE_CODE_USE_FOUNDRY":       {"AZURE_", "IDENTITY_", "MSI_"},
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-)?`) })

// Needs finds the variables of the provider that is switched on, and those that the MCP settings name.
func Needs(a core.Agent) (n core.Needs) {
	env := Environ(a)
	for name, prefixes := range providerVariables {
		if on(env.Get(name)) {
			n.Provider = append(n.Provider, prefixes...)
		}
	}
	for _, m := range reference().FindAllStringSubmatch(mcpSettings(a), -1) {
		name := m[1]
		if strings.HasPrefix(name, "CLAUDE_") || slices.Contains(n.Named, name) { // Claude Code sets its own
			continue
		}
		n.Named = append(n.Named, name)
		if _, set := env.Lookup(name); m[2] == "" && !set {
			n.Required = append(n.Required, name)
		}
	}
	return n
}

// mcpSettings is the text of every list of MCP servers that a body reads.
func mcpSettings(a core.Agent) string {
	read := func(path string) string {
		text, _ := home.ReadText(path) // Claude Code itself complains of one that it cannot read
		return string(text)
	}
	state := read(StateFile(EnvOf(a)))
	texts := []string{gjson.Get(state, "mcpServers").Raw}
	for dir := a.Spec.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		texts = append(texts, read(filepath.Join(dir, ".mcp.json")), gjson.Get(state, "projects."+gjson.Escape(dir)+".mcpServers").Raw)
	}
	for _, value := range valuesOf(a.Spec.Args, "--mcp-config") {
		if !strings.HasPrefix(strings.TrimSpace(value), "{") {
			value = read(inFolder(a.Spec.Dir, value))
		}
		texts = append(texts, value)
	}
	return strings.Join(texts, "\n")
}

func inFolder(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// StartFacts changes with whatever a start-up dialog asks about, and not with the rest of .claude.json,
// which every session keeps rewriting.
func StartFacts(a core.Agent) string {
	env := EnvOf(a)
	state, _ := os.ReadFile(StateFile(env))
	project := "projects." + gjson.Escape(a.Spec.Dir)
	facts := []string{
		strconv.FormatBool(gjson.ValidBytes(state)), strconv.FormatBool(Trusted(env, a.Spec.Dir)), strconv.FormatBool(HasAccount(env)),
		home.Stamp(filepath.Join(a.Spec.Dir, ".mcp.json")),
	}
	for _, path := range []string{"hasCompletedOnboarding", "customApiKeyResponses", "bypassPermissionsModeAccepted", project + ".enabledMcpjsonServers", project + ".disabledMcpjsonServers"} {
		facts = append(facts, gjson.GetBytes(state, path+"|@ugly").Raw)
	}
	for _, l := range SourcesOf(a).layers() {
		facts = append(facts, l.settings.Raw)
	}
	return home.Tag(strings.Join(facts, "\n"))
}
