package claude

import (
	"slices"
	"strings"

	"waterbear/core"
)

// settingsPrefixes are the families of variables that configure Claude Code. Each release adds to
// them, so they are kept by rule.
var settingsPrefixes = strings.Fields(`ANTHROPIC_ CLAUDE_ OTEL_ MCP_ DISABLE_ ENABLE_ MAX_ API_ BASH_DEFAULT_ BASH_MAX_ VERTEX_REGION_ FALLBACK_FOR_`)

// settingsVariables are the documented ones that belong to no family.
var settingsVariables = strings.Fields(`
	CLOUD_ML_REGION DO_NOT_TRACK IS_SANDBOX IS_DEMO SLASH_COMMAND_TOOL_CHAR_BUDGET TASK_MAX_OUTPUT_LENGTH USE_BUILTIN_RIPGREP
	FORCE_AUTOUPDATE_PLUGINS FORCE_PROMPT_CACHING_5M FORCE_HYPERLINK CCR_FORCE_BUNDLE
	AWS_BEARER_TOKEN_BEDROCK AWS_PROFILE AWS_REGION GOOGLE_APPLICATION_CREDENTIALS`)

// sessionPrefixes are what a session, or the app around it, sets for its own children. A body that
// had them would take itself for a part of that session. CLAUDE_RC_ configures the bash waterbear.
var sessionPrefixes = strings.Fields(`
	CLAUDE_CODE_SESSION_ CLAUDE_SESSION_ CLAUDE_CODE_CHILD_ CLAUDE_CODE_MESSAGING_ CLAUDE_CODE_BRIDGE_ CLAUDE_BRIDGE_ CLAUDE_CODE_REMOTE
	CLAUDE_CODE_HOST_ CLAUDE_CODE_SDK_ CLAUDE_AGENT_SDK_VERSION CLAUDE_PLUGIN_ CLAUDE_BG_ CLAUDE_JOB_ CLAUDE_RC_`)

// sessionVariables are single ones of that sort. The last two would keep a body from saving its
// conversation, and have it go on with a turn before a person's waiting words.
var sessionVariables = strings.Fields(`
	CLAUDE_PID CLAUDE_EFFORT CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SSE_PORT
	CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST CLAUDE_CODE_SKIP_PROMPT_HISTORY CLAUDE_CODE_RESUME_INTERRUPTED_TURN`)

func hasPrefixIn(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Configures reports whether a variable is one of Claude Code's settings.
func Configures(name string) bool {
	ofSession := slices.Contains(sessionVariables, name) || hasPrefixIn(name, sessionPrefixes) || strings.HasSuffix(name, "_FILE_DESCRIPTOR")
	// API_KEY and MAX_TOKEN could be any program's, and a body is not given other programs' secrets.
	anothersSecret := core.Var{Name: name, Value: "set"}.Secret() && !hasPrefixIn(name, []string{"ANTHROPIC_", "CLAUDE_", "OTEL_", "MCP_CLIENT_"})
	inFamily := hasPrefixIn(name, settingsPrefixes) && !ofSession && !anothersSecret
	return inFamily || slices.Contains(settingsVariables, name)
}

// Injected reports whether Desktop or an editor may have set a variable for its own session.
func Injected(name string) bool { return name != "CLAUDE_CONFIG_DIR" && Configures(name) }

func on(value string) bool { return value != "" && value != "0" && value != "false" }

const defaultAPI = "https://api.anthropic.com"

var keys = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

var providers = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS"}

// APIAddress is where a body with this environment sends its requests, or "" if that is not known.
func APIAddress(env core.Env) string {
	for _, provider := range providers {
		if on(env.Get(provider)) {
			return env.Get("ANTHROPIC_" + strings.TrimPrefix(strings.TrimPrefix(provider, "CLAUDE_CODE_USE_"), "ANTHROPIC_") + "_BASE_URL")
		}
	}
	if custom := env.Get("ANTHROPIC_BASE_URL"); custom != "" {
		return custom
	}
	return defaultAPI
}

// NoRemote says why Remote Control cannot work with this environment, or returns "".
// Claude Code itself starts without a word.
func NoRemote(env core.Env) string {
	for _, name := range keys {
		if env.Get(name) != "" {
			return name + " is set, and Remote Control needs a claude.ai login"
		}
	}
	if custom := strings.TrimSuffix(env.Get("ANTHROPIC_BASE_URL"), "/"); custom != "" && custom != defaultAPI {
		return "ANTHROPIC_BASE_URL is set, and Remote Control needs Anthropic's own API"
	}
	for _, name := range slices.Concat(providers, []string{"DISABLE_GROWTHBOOK"}) {
		if on(env.Get(name)) {
			return name + " is set, which turns Remote Control off"
		}
	}
	if name := "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"; env.Get(name) != "" { // even to 0
		return name + " is set, which turns Remote Control off"
	}
	return ""
}

// Account is equal for bodies that share one login. It holds secrets, and is only for comparing.
func Account(env core.Env) string {
	return strings.Join([]string{string(DirOf(env)), env.Get("ANTHROPIC_API_KEY"), env.Get("ANTHROPIC_AUTH_TOKEN"), env.Get("CLAUDE_CODE_OAUTH_TOKEN")}, "\x00")
}

// HasKey reports whether the environment itself says how to authenticate.
func HasKey(env core.Env) bool {
	return slices.ContainsFunc(slices.Concat(keys, providers), func(name string) bool { return on(env.Get(name)) })
}
