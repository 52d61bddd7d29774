package policy

import (
	"path"
	"slices"
	"strings"
)

// sensitiveNames adds to Credentials what is worth a warning in a project. A
// row is the end of a path, and matches a file or a folder.
var sensitiveNames = []Row{
	{".git", "repository history"},
	{".hg", "repository history"},
	{".svn", "repository history"},
	{".jj", "repository history"},
	{".envrc", "environment secrets"},
	{".dev.vars", "environment secrets"},
	{"secrets.json", "application secrets"},
	{"secrets.toml", "application secrets"},
	{"secrets.yaml", "application secrets"},
	{"secrets.yml", "application secrets"},
	{".htpasswd", "password hashes"},
	{"id_rsa", "SSH keys"},
	{"id_dsa", "SSH keys"},
	{"id_ecdsa", "SSH keys"},
	{"id_ecdsa_sk", "SSH keys"},
	{"id_ed25519", "SSH keys"},
	{"id_ed25519_sk", "SSH keys"},
	{"credentials.json", "cloud credentials"},
	{"application_default_credentials.json", "cloud credentials"},
	{"service-account.json", "cloud credentials"},
	{"service_account.json", "cloud credentials"},
	{"serviceAccountKey.json", "cloud credentials"},
	{".s3cfg", "cloud credentials"},
	{".boto", "cloud credentials"},
	{"kubeconfig", "cluster credentials"},
	{".terraform", "infrastructure state"},
	{".pulumi", "infrastructure state"},
	{"terraform.tfstate.backup", "infrastructure state"},
}

// sensitiveEndings maps the extensions of files to the reason. Folders are left
// out, since .env is also a common name for a Python environment.
var sensitiveEndings = map[string]string{
	".env":        "environment secrets",
	".pem":        "keys or certificates",
	".key":        "private keys",
	".p8":         "private keys",
	".p12":        "private keys",
	".pfx":        "private keys",
	".ppk":        "SSH keys",
	".jks":        "private keys",
	".keystore":   "private keys",
	".kdbx":       "passwords",
	".kubeconfig": "cluster credentials",
	".tfstate":    "infrastructure state",
	".tfvars":     "infrastructure secrets",
}

// templateEndings mark a .env file that is published for others to fill in.
var templateEndings = []string{".example", ".sample", ".template", ".dist"}

// sensitiveByName indexes the rows by their last element, because Sensitive is
// asked about every file of a walk.
var sensitiveByName = func() map[string][]Row {
	rows := slices.Clone(sensitiveNames)
	for _, c := range Credentials {
		rows = append(rows, c.Row)
	}
	index := make(map[string][]Row)
	for _, row := range rows {
		name := path.Base(row.Path)
		index[name] = append(index[name], Row{path.Join("/", row.Path), row.Reason})
	}
	return index
}()

// Sensitive says what the entry name of the folder dir is likely to hold, if
// that is something to keep from a server. It goes by the path alone.
func Sensitive(dir, name string, isDir bool) (reason string, ok bool) {
	for _, row := range sensitiveByName[name] {
		if strings.HasSuffix(path.Join("/", dir, name), row.Path) {
			return row.Reason, true
		}
	}
	if isDir {
		return "", false
	}
	ending := path.Ext(name)
	if strings.HasPrefix(name, ".env.") && !slices.Contains(templateEndings, ending) {
		ending = ".env"
	}
	reason, ok = sensitiveEndings[ending]
	return reason, ok
}
