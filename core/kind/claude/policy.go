package claude

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"
	"howett.net/plist"

	"waterbear/core"
	"waterbear/core/codec"
)

// policyLayers reads an organisation's settings, the weakest first: the managed file, the files
// beside it in the order of their names and, on a Mac, the profile that device management installs.
func policyLayers() []layer {
	if runtime.GOOS != core.MacOS {
		return policyIn("/etc/claude-code")
	}
	profile := readProfile("/Library/Managed Preferences/com.anthropic.claudecode.plist")
	return append(policyIn("/Library/Application Support/ClaudeCode"), layer{settings: profile})
}

func policyIn(folder string) []layer {
	layers := []layer{{settings: readSettings(filepath.Join(folder, "managed-settings.json"))}}
	parts, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "[^.]*.json")) // the pattern is well formed
	for _, part := range parts {
		layers = append(layers, layer{settings: readSettings(part)})
	}
	return layers
}

func readProfile(path string) gjson.Result {
	data, _ := os.ReadFile(path) // most Macs have none
	var settings map[string]any  // a profile can hold any of Claude Code's settings
	if _, err := plist.Unmarshal(data, &settings); err != nil {
		return gjson.Result{}
	}
	text, _ := codec.Marshal(settings) // what cannot be encoded is not accepted below
	return accepted(text)
}
