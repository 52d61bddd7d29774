package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/sandbox"
)

const fetchTimeout = 10 * time.Minute

// cached sends each launcher's downloads and builds to the cache.
var cached = []string{
	"npm_config_cache=@/npm", "npm_config_store_dir=@/pnpm", "npm_config_update_notifier=false", "XDG_CACHE_HOME=@/xdg",
	"BUN_INSTALL_CACHE_DIR=@/bun", "UV_CACHE_DIR=@/uv", "UV_PYTHON_INSTALL_DIR=@/python",
	"GOMODCACHE=@/go/pkg/mod", "GOCACHE=@/go-build",
}

// offline has them do with what is there.
var offline = []string{"npm_config_offline=true", "UV_OFFLINE=1", "GOPROXY=file://@/go/pkg/mod/cache/download", "GOSUMDB=off"}

func inCache(pairs []string) (filled []string) {
	for _, pair := range pairs {
		filled = append(filled, strings.Replace(pair, "@", policy.CacheDir, 1))
	}
	return filled
}

// registrySetting matches the variables that say where packages come from. No
// token is among them, since the server would get it too.
var (
	registrySetting = regexp.MustCompile(`(?i)^(npm_config_(@[\w.-]+:)?registry|BUN_CONFIG_REGISTRY|UV_(DEFAULT_INDEX|INDEX|INDEX_URL|EXTRA_INDEX_URL))=`)
	networkSetting  = regexp.MustCompile(`(?i)^((https?|all|no)_proxy|npm_config_(proxy|https.proxy|noproxy|cafile|strict.ssl)|NODE_EXTRA_CA_CERTS|` +
		`SSL_CERT_(FILE|DIR)|UV_NATIVE_TLS|GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE|INSECURE))=`)
)

// userSettings returns the environment and, since sudo clears that, what the
// user's own files say, all as variables.
func userSettings(home string) (pairs []string) {
	for _, source := range [][2]string{{".npmrc", "npm_config_"}, {".config/go/env", ""}} {
		text, _ := os.ReadFile(filepath.Join(home, source[0])) // most users have neither
		for line := range strings.Lines(string(text)) {
			if name, value, ok := strings.Cut(line, "="); ok {
				pairs = append(pairs, source[1]+strings.TrimSpace(name)+"="+strings.Trim(value, " \t\r\n\""))
			}
		}
	}
	return append(pairs, os.Environ()...)
}

var password = regexp.MustCompile(`://([^/@\s]+)@`)

// warm starts the server once with the network, so that its launcher fills a
// cache for the sessions that have none. It calls no entry point.
func (s *subject) warm(ctx context.Context) (err error) {
	if s.Network != "startup" {
		return nil
	}
	if s.cache, err = sandbox.NewCache(s.sandbox.User, s.sandbox.Limits.Disk); err != nil {
		return err
	}
	var registry, network []string
	for _, pair := range userSettings(s.auditor.user.Home) {
		switch {
		case registrySetting.MatchString(pair):
			registry = append(registry, pair)
		case networkSetting.MatchString(pair):
			network = append(network, pair)
		default:
			continue
		}
		if match := password.FindStringSubmatch(pair); match != nil {
			s.Secrets = append(s.Secrets, match[1])
		}
	}
	own := s.command.Env
	s.sandbox.Cache, s.layout.Code = s.cache, append(s.layout.Code, policy.CacheDir)
	s.command.Env = override(override(inCache(cached), slices.Concat(registry, own)...), inCache(offline)...)

	s.announce("starting it once with the network, to fetch it; no entry point is called, and later sessions are offline")
	p := s.newPass(nil)
	set := p.setup()
	set.sandbox.Network, set.sandbox.FillCache, set.bait, set.StartTimeout = true, true, false, max(fetchTimeout, set.StartTimeout)
	set.command.Env = override(inCache(cached), slices.Concat(registry, network, own)...)
	if set.Protocol == "" { // a slow start must not be mistaken for silence
		set.Protocol = driver.Legacy
	}
	session, err := p.open(ctx, set)
	if err == nil {
		session.await(ctx, settled, quietEnd)
		session.close()
	}
	if failed, ok := errors.AsType[*startError](err); ok && errors.Is(failed.cause, driver.ErrRefused) {
		return nil // it runs, and speaks another revision
	}
	return err
}
