package core

import (
	"cmp"
	"slices"
	"strings"
)

// Var is one environment variable.
type Var struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Env is a set of variables, sorted by name. Its methods never change it.
type Env []Var

// ParseEnv reads NAME=VALUE strings, as os.Environ gives them.
func ParseEnv(pairs []string) Env {
	vars := make([]Var, 0, len(pairs))
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			vars = append(vars, Var{name, value})
		}
	}
	return Env(nil).With(vars...)
}

func (e Env) find(name string) (int, bool) {
	return slices.BinarySearchFunc(e, name, func(v Var, name string) int { return cmp.Compare(v.Name, name) })
}

// Lookup returns a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	if i, ok := e.find(name); ok {
		return e[i].Value, true
	}
	return "", false
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With adds or replaces variables.
func (e Env) With(vars ...Var) Env {
	if len(vars) == 0 {
		return e
	}
	e = slices.Clone(e)
	for _, v := range vars {
		if i, ok := e.find(v.Name); ok {
			e[i] = v
		} else {
			e = slices.Insert(e, i, v)
		}
	}
	return e
}

// Filter keeps the variables whose names pass.
func (e Env) Filter(keep func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(v Var) bool { return !keep(v.Name) })
}

// Without drops the named variables.
func (e Env) Without(names ...string) Env {
	return e.Filter(func(name string) bool { return !slices.Contains(names, name) })
}

// Strings returns NAME=VALUE strings, as exec takes them.
func (e Env) Strings() []string {
	pairs := make([]string, len(e))
	for i, v := range e {
		pairs[i] = v.Name + "=" + v.Value
	}
	return pairs
}

// Names lists the variables without their values, which may be secret.
func (e Env) Names() []string {
	names := make([]string, len(e))
	for i, v := range e {
		names[i] = v.Name
	}
	return names
}

// Secret reports whether the variable looks like a credential.
func (v Var) Secret() bool {
	for word := range strings.SplitSeq(strings.ToUpper(v.Name), "_") {
		if slices.Contains([]string{"KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "HEADERS"}, word) {
			return v.Value != ""
		}
	}
	return strings.Contains(v.Value, "://") && strings.Contains(v.Value, "@")
}

// Redact replaces the value of every secret that appears in text.
func (e Env) Redact(text string) string {
	const shortest = 8 // anything shorter would match ordinary words
	for _, v := range e {
		if v.Secret() && len(v.Value) >= shortest {
			text = strings.ReplaceAll(text, v.Value, "["+v.Name+"]")
		}
	}
	return text
}

// RedactArgs hides values that may be whole documents of settings, which can hold secrets.
func RedactArgs(args []string) []string {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = arg
		at := strings.Index(arg, "{")
		if at == 0 || strings.HasSuffix(arg[:max(at, 0)], "=") {
			shown[i] = arg[:at] + "{…}"
		}
	}
	return shown
}
