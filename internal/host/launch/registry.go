package launch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// registrySetting matches the variables that say where packages come from.
	registrySetting = regexp.MustCompile(`(?i)^(npm_config_(@[\w.-]+:)?registry|BUN_CONFIG_REGISTRY|JSR_URL|PIP_(EXTRA_)?INDEX_URL|UV_(DEFAULT_INDEX|INDEX|INDEX_URL|EXTRA_INDEX_URL))=`)
	// networkSetting matches the variables that are needed only while fetching.
	networkSetting = regexp.MustCompile(`(?i)^((https?|all|no)_proxy|npm_config_(proxy|https.proxy|noproxy|strict.ssl)|` +
		`UV_NATIVE_TLS|DENO_TLS_CA_STORE|GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE|INSECURE)|` + certificateNames + `)=`)
	certificateSetting = regexp.MustCompile(`(?i)^(` + certificateNames + `)=`)
	// npmLogin matches a token or password that npm sends to one registry only.
	npmLogin = regexp.MustCompile(`(?i)^npm_config_(//[^=]+:(_authToken|_auth|_password|username)=.*)`)
	// launcherSetting matches the variables that a launcher may read, logins among them.
	launcherSetting = regexp.MustCompile(`(?i)^(npm_config_|BUN_|DENO_|UV_|GO(FLAGS|TOOLCHAIN|WORK)=)`)
	// plainSetting matches the variables of a line that say only how to run programs.
	plainSetting = regexp.MustCompile(`^(PATH|HOME|LANG|LC_\w+|LD_LIBRARY_PATH|UV_PYTHON|PIPX_DEFAULT_PYTHON|GOFLAGS|GOTOOLCHAIN)=`)

	// urlLogin matches the user and password in a URL.
	urlLogin = regexp.MustCompile(`://([^/\s"']+)@`)
	// npmrcLogin matches a line of an npmrc file that holds a login.
	npmrcLogin = regexp.MustCompile(`(?im)^[^=\n]*(_auth|_password)[^=\n]*=.*$`)
	// npmrcVariable matches a variable in an npmrc file.
	npmrcVariable = regexp.MustCompile(`\$\{(\w+)\??\}`)
)

const certificateNames = `npm_config_cafile|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|PIP_CERT|DENO_CERT`

// machineSettings are the files in which a machine names its registries.
var machineSettings = []string{"/etc/npmrc", "/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml"}

// registrySettings is how the user reaches registries, as NAME=value pairs.
type registrySettings struct {
	registry, network []string
	// npmrc holds the lines for a file that npm, pnpm, Bun and Deno all read.
	npmrc []string
	// secrets holds the logins among all of those.
	secrets []string
}

// registrySettings reads the user's files, our environment and the line's, in which
// a later one wins. The files matter because sudo clears the environment.
func (l Line) registrySettings(home string) registrySettings {
	ours := Line{Env: slices.Concat(l.Env, os.Environ())}
	project := l.projectNpmrc()
	pairs := slices.Concat(
		ours.settingsIn(filepath.Join(home, ".npmrc"), "npm_config_"),
		ours.settingsIn(filepath.Join(home, ".config/go/env"), ""),
		project, os.Environ(), l.Env,
	)
	var s registrySettings
	for _, pair := range Override(nil, pairs...) {
		name, value, _ := strings.Cut(pair, "=")
		if login := npmLogin.FindStringSubmatch(pair); login != nil {
			s.npmrc = append(s.npmrc, login[1])
			if login[2] != "username" && value != "" {
				s.secrets = append(s.secrets, value)
			}
			continue
		}
		switch {
		case registrySetting.MatchString(pair):
			s.registry = append(s.registry, pair)
		case networkSetting.MatchString(pair):
			s.network = append(s.network, pair)
		default:
			continue
		}
		if name == "npm_config_registry" {
			// Deno knows only this spelling, and would fetch a stranger's package of the same name.
			s.registry = append(s.registry, "NPM_CONFIG_REGISTRY="+value)
		}
		if name == "npm_config_registry" || slices.Contains(project, pair) {
			s.npmrc = append(s.npmrc, strings.TrimPrefix(pair, "npm_config_"))
		}
		for _, match := range urlLogin.FindAllStringSubmatch(pair, -1) {
			s.secrets = append(s.secrets, match[1])
		}
	}
	return s
}

// projectNpmrc returns the registries and logins of the project that the line starts
// in. The project may be a stranger's, so it can name no proxy for the user's tokens
// to pass through, and no variable of ours.
func (l Line) projectNpmrc() []string {
	dir := l.Dir
	if manifest := nearest(l.Dir, "package.json"); manifest != "" {
		dir = filepath.Dir(manifest)
	}
	return slices.DeleteFunc(l.settingsIn(filepath.Join(dir, ".npmrc"), "npm_config_"), func(pair string) bool {
		return !registrySetting.MatchString(pair) && !npmLogin.MatchString(pair)
	})
}

// settingsIn returns the settings in a file as variables, whose names begin with prefix.
// It leaves out a setting that needs a variable which the line does not have.
func (l Line) settingsIn(file, prefix string) (pairs []string) {
	for line := range strings.Lines(TextOf(file)) {
		isComplete := true
		line = npmrcVariable.ReplaceAllStringFunc(line, func(use string) string {
			value := l.Getenv(npmrcVariable.FindStringSubmatch(use)[1])
			isComplete = isComplete && value != ""
			return value
		})
		if name, value, ok := strings.Cut(line, "="); ok && isComplete {
			pairs = append(pairs, prefix+strings.Trim(name, " \t")+"="+strings.Trim(value, " \t\r\n\"'"))
		}
	}
	return pairs
}

// withoutLogin takes the logins out of a variable, an argument or a file of settings.
func withoutLogin(text string) string {
	text = urlLogin.ReplaceAllStringFunc(text, func(login string) string {
		if login == "://git@" {
			return login // Everyone has this name on a git server.
		}
		return "://"
	})
	return npmrcLogin.ReplaceAllString(text, "")
}

func withoutLogins(texts []string) (cleaned []string) {
	for _, text := range texts {
		if text = withoutLogin(text); text != "" {
			cleaned = append(cleaned, text)
		}
	}
	return cleaned
}
