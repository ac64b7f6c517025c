# Programs on PATH are used as they are. .ci/setup puts the missing ones in .tools/bin.
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: build demo test lint cross clean

build:
	go build -o bin/perfgate ./cmd/perfgate

demo: build
	@.ci/setup julia
	@.ci/demo

# make test PACKAGES=./gate/... TESTFLAGS='-run Limit'
PACKAGES ?= ./... ./.ci/summary
test: build
	@.ci/setup julia
	@.ci/setup --optional act actionlint zstd node-modules chromium
	@go test -json -count=1 -timeout 30m $(TESTFLAGS) $(PACKAGES) | go run ./.ci/summary

lint:
	@.ci/setup golangci-lint node-modules
	@.ci/lint

# With the flags of the Action's own build, whose test then finds the libraries compiled.
cross:
	for target in linux/amd64 darwin/arm64 windows/amd64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -gcflags='all=-dwarf=false -l' ./... || exit; \
	done

clean:
	rm -rf bin .tools perfgate-report .ci/node/node_modules
