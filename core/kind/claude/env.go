package claude

import (
	"slices"
	"strings"

	"waterbear/core"
)

// settingsVariables are documented ways to configure Claude Code. Variables that describe
// one session, such as CLAUDE_CODE_SESSION_ID, must never be added here.
var settingsVariables = strings.Fields(`
	CLAUDE_CONFIG_DIR API_TIMEOUT_MS BASH_DEFAULT_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH BASH_MAX_TIMEOUT_MS
	CLAUDE_AUTOCOMPACT_PCT_OVERRIDE CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD
	CLAUDE_CODE_API_KEY_HELPER_TTL_MS CLAUDE_CODE_AUTO_COMPACT_WINDOW CLAUDE_CODE_CERT_STORE CLAUDE_CODE_EFFORT_LEVEL
	CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS CLAUDE_CODE_MAX_OUTPUT_TOKENS
	CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_NO_FLICKER CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_PROXY_RESOLVES_HOSTS
	CLAUDE_CODE_RESUME_THRESHOLD_MINUTES CLAUDE_CODE_RESUME_TOKEN_THRESHOLD CLAUDE_CODE_SHELL CLAUDE_CODE_SHELL_PREFIX
	CLAUDE_CODE_RETRY_WATCHDOG CLAUDE_CODE_SUBAGENT_MODEL CLAUDE_CODE_TMPDIR CLOUD_ML_REGION DO_NOT_TRACK ENABLE_TOOL_SEARCH IS_SANDBOX
	DISABLE_AUTOUPDATER DISABLE_AUTO_COMPACT DISABLE_BUG_COMMAND DISABLE_COMPACT DISABLE_COST_WARNINGS
	DISABLE_ERROR_REPORTING DISABLE_GROWTHBOOK DISABLE_TELEMETRY DISABLE_UPDATES MAX_MCP_OUTPUT_TOKENS MAX_THINKING_TOKENS
	MCP_TIMEOUT MCP_TOOL_TIMEOUT SLASH_COMMAND_TOOL_CHAR_BUDGET USE_BUILTIN_RIPGREP
	AWS_BEARER_TOKEN_BEDROCK AWS_PROFILE AWS_REGION GOOGLE_APPLICATION_CREDENTIALS`)

var settingsPrefixes = []string{
	"ANTHROPIC_", "CLAUDE_CODE_DISABLE_", "CLAUDE_CODE_ENABLE_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_SKIP_BEDROCK_", "CLAUDE_CODE_SKIP_VERTEX_",
	"CLAUDE_CODE_SKIP_FOUNDRY_", "CLAUDE_CODE_SKIP_MANTLE_",
	"DISABLE_PROMPT_CACHING", "VERTEX_REGION_",
}

// Configures reports whether a variable is one of Claude Code's settings.
func Configures(name string) bool {
	return slices.Contains(settingsVariables, name) ||
		slices.ContainsFunc(settingsPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Injected reports whether Desktop or an editor may have set a variable for its own session.
func Injected(name string) bool { return name != "CLAUDE_CONFIG_DIR" && Configures(name) }

func on(value string) bool { return value != "" && value != "0" && value != "false" }

const defaultAPI = "https://api.anthropic.com"

var keys = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

var providers = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}

// APIAddress is where a body with this environment sends its requests, or "" if that is not known.
func APIAddress(env core.Env) string {
	for _, provider := range providers {
		if on(env.Get(provider)) {
			return env.Get("ANTHROPIC_" + strings.TrimPrefix(provider, "CLAUDE_CODE_USE_") + "_BASE_URL")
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
