package config

import "testing"

func TestWithHostsKeepsAllElse(t *testing.T) {
	for before, want := range map[string]string{
		"": `hosts = ["far"]` + "\n",
		"# mine\r\n[notify]\r\ndesktop = false\r\n":                     `hosts = ["far"]` + "\n# mine\r\n[notify]\r\ndesktop = false\r\n",
		"# hosts = []\nhosts = [\n  'a', # [old]\n] # kept\n[notify]\n": "# hosts = []\n" + `hosts = ["far"] # kept` + "\n[notify]\n",
	} {
		if got, err := WithHosts([]byte(before), []string{"far"}); string(got) != want || err != nil {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}
