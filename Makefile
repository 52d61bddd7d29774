VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null)
BINARY := $(CURDIR)/bin/rootaudit
SPECIMEN := $(CURDIR)/bin/specimen

# The tests choose the sandbox's user themselves, so sudo's own is dropped.
ifeq ($(shell id -u),0)
AS_ROOT := env -u SUDO_UID -u SUDO_GID -u SUDO_USER
else
SUDO := sudo env "PATH=$(PATH)"
AS_ROOT := sudo -H --preserve-env=CI,ROUNDS env -u SUDO_UID -u SUDO_GID -u SUDO_USER "PATH=$(PATH)"
endif
GO_TEST = go test -exec '$(AS_ROOT) ROOTAUDIT_BINARY=$(BINARY) ROOTAUDIT_SPECIMEN=$(SPECIMEN) $(TEST_ENV)' -count 1 -timeout 40m -parallel 6

.PHONY: help build specimen demo unit test field grid model race fuzz bench test-kernels test-install lint vuln generate dist

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## build bin/rootaudit
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.releaseVersion=$(VERSION)' -o '$(BINARY)' ./cmd/rootaudit

specimen: ## build bin/specimen, the server that the tests audit
	CGO_ENABLED=0 go build -trimpath -o '$(SPECIMEN)' ./e2e/testdata/specimen

demo: build ## audit a built-in server with known faults
	$(SUDO) '$(BINARY)' demo

unit: ## run the tests that need no root, network or npm
	go test $$(go list ./... | grep -vE '/(e2e|tracer)$$')

test: unit build specimen ## run the unit tests, and then those that need root
	$(GO_TEST) -p 1 ./tracer ./internal/host/... ./e2e

field: TEST_ENV = ROOTAUDIT_FIELD=1
field: build specimen ## score the audit on published servers; needs npm, ripgrep and scripts/test-runtimes
	$(GO_TEST) -v -run Field ./e2e

grid: TEST_ENV = ROOTAUDIT_GRID=1
grid: build specimen ## score the audit on every tool that the generator can make; needs node
	$(GO_TEST) -v -run 'TestGrid$$' ./e2e

model: ## try the needed probes on every server of the model of path checks
	go test -count 1 -v ./corpus/technique/model -whole

race: export CGO_ENABLED = 1
race: specimen ## run the tests of concurrent code under the race detector; needs a C compiler
	go build -race -o '$(BINARY)' ./cmd/rootaudit
	$(GO_TEST) -race -short ./tracer ./driver ./internal/host/...
	$(GO_TEST) -race -run 'TestRepeatable|TestHelpersTake' ./internal/search
	$(GO_TEST) -run 'TestDemo$$|TestCareful|TestSettingsAndScripts/plain|TestUnruly/(dies|hangs|forks)|TestEachFault/paths' ./e2e

FUZZTIME ?= 20s
fuzz: ## fuzz each parser for FUZZTIME
	grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) "$${file%/*}" || exit; done

bench: build specimen ## measure speed, as ratios; needs ripgrep, strace, npm and micromamba
	$(GO_TEST) -run '^$$' -bench TracerOn -benchtime 21x ./e2e
	$(GO_TEST) -run '^$$' -bench '(Trace|Audit|Races|Preload|Image|Long|Since|FirstEscape)Against' -benchtime 11x ./e2e
	$(GO_TEST) -run '^$$' -bench ReachAgainst -benchtime 11x ./e2e
	$(GO_TEST) -run '^$$' -bench 'TenTimes|ManyLookups' -benchtime 1x ./e2e
	$(GO_TEST) -run '^$$' -bench Flood -benchtime 1x -count 5 ./e2e
	$(GO_TEST) -run '^$$' -bench LargeServers -benchtime 1x ./e2e

KERNELS ?= 6.1-amd64 6.12-amd64 6.12-arm64
test-kernels: ## run the tracer's tests and the demo on other kernels, in QEMU
	for kernel in $(KERNELS); do scripts/test-kernel $$kernel || exit; done

test-install: TEST_ENV = ROOTAUDIT_DIST=$(CURDIR)/dist
test-install: dist specimen ## install from the .deb and from git, and run the demo
	$(GO_TEST) -v -run Install ./e2e

.PHONY: model-syntax
model: model-syntax
model-syntax: ## try the probes on every server of the models of glob patterns and command lines
	go test -count 1 -v ./corpus/technique/syntax -whole

lint: ## run go vet and golangci-lint
	go vet ./... ./e2e/testdata/specimen
	golangci-lint run ./... ./e2e/testdata/specimen

# The database is also published as a Go module, so a module proxy is all that this needs.
# It is pinned so that a commit keeps its result. The workflow sets @latest.
VULNDB ?= golang.org/x/vulndb@v0.0.0-20261105234957-e22db6528018
vuln: ## look for known vulnerabilities in what a release would hold; needs govulncheck
	go mod download $(VULNDB)
	GOTOOLCHAIN=go$$(go list -m -f '{{.Version}}' go@patch) \
		govulncheck -db "file://$$(go list -m -f '{{.Dir}}' $(VULNDB))/data/osv" ./cmd/rootaudit

generate: ## rebuild the BPF objects with clang 14 and the generated docs
	go generate ./bpf
	go test ./internal/result ./corpus/technique ./cmd/rootaudit -run IsCurrent -update

dist: ## build tarballs and .deb packages in dist/
	scripts/dist '$(VERSION)'
