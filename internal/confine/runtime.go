package confine

import "github.com/rootaudit/rootaudit/internal/policy"

// system is what every command may read and run.
var system = []policy.Row{
	{Path: "/usr", Reason: "programs, libraries and their data"},
	{Path: "/bin", Reason: "programs"},
	{Path: "/sbin", Reason: "programs"},
	{Path: "/lib", Reason: "libraries"},
	{Path: "/lib32", Reason: "libraries"},
	{Path: "/lib64", Reason: "libraries"},
	{Path: "/libx32", Reason: "libraries"},
	{Path: "/nix/store", Reason: "programs and libraries"},
	{Path: "/gnu/store", Reason: "programs and libraries"},
	{Path: "/snap", Reason: "programs and libraries"},
	{Path: "/home/linuxbrew/.linuxbrew", Reason: "programs and libraries"},
	{Path: "/var/cache/fontconfig", Reason: "font caches"},
	{Path: "/var/lib/sss/mc", Reason: "user names"},
	{Path: "/proc", Reason: "the process's own state"},
	{Path: "/sys", Reason: "processor and memory limits"},
}

// settings are the parts of /etc that programs need, as patterns. The rest of
// it is where services keep their passwords.
var settings = []policy.Row{
	{Path: "/etc/ld.so.*", Reason: "the dynamic loader"},
	{Path: "/etc/ld-musl-*.path", Reason: "the dynamic loader"},
	{Path: "/etc/alternatives", Reason: "links to programs"},
	{Path: "/etc/passwd", Reason: "user names"},
	{Path: "/etc/group", Reason: "group names"},
	{Path: "/etc/nsswitch.conf", Reason: "name resolution"},
	{Path: "/etc/resolv.conf", Reason: "name resolution"},
	{Path: "/etc/host.conf", Reason: "name resolution"},
	{Path: "/etc/hosts", Reason: "name resolution"},
	{Path: "/etc/hostname", Reason: "name resolution"},
	{Path: "/etc/gai.conf", Reason: "name resolution"},
	{Path: "/etc/services", Reason: "port names"},
	{Path: "/etc/protocols", Reason: "protocol names"},
	{Path: "/etc/ssl/certs", Reason: "trusted certificates"},
	{Path: "/etc/ssl/cert.pem", Reason: "trusted certificates"},
	{Path: "/etc/ssl/ca-bundle.pem", Reason: "trusted certificates"},
	{Path: "/etc/ca-certificates/extracted", Reason: "trusted certificates"},
	{Path: "/etc/pki/ca-trust", Reason: "trusted certificates"},
	{Path: "/etc/pki/tls/certs", Reason: "trusted certificates"},
	{Path: "/etc/ssl/openssl.cnf", Reason: "TLS settings"},
	{Path: "/etc/pki/tls/openssl.cnf", Reason: "TLS settings"},
	{Path: "/etc/crypto-policies", Reason: "TLS settings"},
	{Path: "/etc/gnutls/config", Reason: "TLS settings"},
	{Path: "/etc/localtime", Reason: "the time zone"},
	{Path: "/etc/timezone", Reason: "the time zone"},
	{Path: "/etc/locale.alias", Reason: "locale names"},
	{Path: "/etc/os-release", Reason: "the system's name"},
	{Path: "/etc/debian_version", Reason: "the system's name"},
	{Path: "/etc/alpine-release", Reason: "the system's name"},
	{Path: "/etc/mime.types", Reason: "file types"},
	{Path: "/etc/magic", Reason: "file types"},
	{Path: "/etc/fonts", Reason: "font settings"},
	{Path: "/etc/terminfo", Reason: "terminal descriptions"},
	{Path: "/etc/gitconfig", Reason: "git stops if it cannot read this"},
	{Path: "/etc/python3*", Reason: "Python's site settings"},
	{Path: "/etc/perl", Reason: "Perl's first library folder"},
	{Path: "/etc/java*", Reason: "Java's security settings"},
}

// devices keep nothing that is written to them.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// divisible folders are granted part by part when a root such as /usr/src/app
// lies in them.
var divisible = []string{"/usr", "/usr/lib", "/usr/share", "/usr/local", "/usr/local/lib", "/usr/local/share"}
