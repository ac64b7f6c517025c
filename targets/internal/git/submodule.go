package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// expandSubmodules replaces each submodule's entry by its files.
func (r *Repository) expandSubmodules(ctx context.Context, listing Listing) error {
	for name, link := range maps.Clone(listing) {
		if link.Mode != filemode.Submodule {
			continue
		}
		delete(listing, name)
		inner, err := r.listSubmodule(ctx, listing, name, link.Hash)
		if err != nil {
			return fmt.Errorf("submodule %s: %w", name, err)
		}
		listing.Graft(name, inner)
	}
	return nil
}

func (r *Repository) listSubmodule(ctx context.Context, outer Listing, name, hash string) (Listing, error) {
	submodule, err := r.nested(ctx, name)
	if err != nil {
		return nil, err
	}
	if submodule == nil {
		staged, _ := r.user().Run(ctx, "ls-files", "--stage", "--", ":(literal)"+name)
		if strings.HasPrefix(staged, "160000") {
			// The user chose not to check it out, so it is empty on every side.
			return nil, nil
		}
		address, err := r.submoduleURL(ctx, outer, name)
		if err != nil {
			return nil, err
		}
		submodule = r
		if !r.Has(ctx, hash) {
			if _, err := r.Fetch(ctx, address, hash); err != nil {
				return nil, err
			}
		}
	}
	commit, err := submodule.Commit(ctx, hash)
	if err != nil {
		return nil, err
	}
	return submodule.List(ctx, commit.Hash, commit.Tree)
}

// nested opens the repository that is checked out in a folder, or returns nil.
func (r *Repository) nested(ctx context.Context, name string) (*Repository, error) {
	if known := r.submodules[name]; known != nil {
		return known, nil
	}
	dir := filepath.Join(r.Root, name)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return nil, nil
	}
	folders := Folders{Scratch: r.folders.Scratch, Kept: filepath.Join(r.folders.Kept, "submodules", name)}
	submodule, err := Open(ctx, dir, folders, Remote{Token: r.remote.Token, tokenServer: r.remote.trusted()})
	if err == nil {
		r.submodules[name] = submodule
	}
	return submodule, err
}

// submoduleURL reads a submodule's address from a revision's .gitmodules.
func (r *Repository) submoduleURL(ctx context.Context, listing Listing, name string) (string, error) {
	modules := config.NewModules()
	if file, ok := listing[".gitmodules"]; ok {
		text, err := file.Read(ctx, files.MaxSettingsBytes)
		if err == nil {
			err = modules.Unmarshal(text)
		}
		if err != nil {
			return "", fmt.Errorf(".gitmodules: %w", err)
		}
	}
	for _, module := range modules.Submodules {
		if module.Path != name {
			continue
		}
		if !strings.HasPrefix(module.URL, "./") && !strings.HasPrefix(module.URL, "../") {
			return module.URL, nil
		}
		base, err := r.address(ctx, "")
		if err != nil {
			base = r.Root
		}
		// path.Join would fold the two slashes after a scheme.
		if scheme, rest, ok := strings.Cut(base, "://"); ok {
			return scheme + "://" + path.Join(rest, module.URL), nil
		}
		return path.Join(base, module.URL), nil
	}
	return "", fmt.Errorf(".gitmodules gives no URL for %s", name)
}
