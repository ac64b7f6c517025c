package patch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Apply makes the change in the working tree, provided that the tree is still
// the one that the patch was made for. It returns the paths that it
// changed. [Restore] undoes it.
func Apply(ctx context.Context, packageDir string, p *Patch) ([]string, error) {
	t, err := findTree(ctx, packageDir)
	if err != nil {
		return nil, err
	}
	s, err := newStore(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	// Only the hashes are needed, and storing the files takes ten times as long.
	state, err := t.snapshot(ctx, s, "--info-only")
	if err != nil {
		return nil, err
	}
	if moved := differences(p.Base, state); len(moved) > 0 {
		return nil, fmt.Errorf("the working tree has changed since the patch was made (%s), so nothing was applied", some(moved))
	}
	// Git says which files the diff touches, and refuses any outside the tree.
	touched, err := s.on(t.root, string(p.Diff)).Records(ctx, "apply", "--check", "--numstat", "-z")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, record := range touched {
		paths = append(paths, strings.SplitN(record, "\t", 3)[2])
	}
	// From here on, stopping half-way would be worse than finishing.
	ctx = context.WithoutCancel(ctx)
	return paths, t.undoable(paths, func() error {
		_, err := s.on(t.root, string(p.Diff)).Run(ctx, "apply", "--whitespace=nowarn")
		return err
	})
}

// undoable makes a change to the paths, having first saved them in the journal.
func (t tree) undoable(paths []string, change func() error) error {
	earlier, err := t.readJournal()
	if err != nil {
		return err
	}
	before, err := t.save(paths)
	if err != nil {
		return err
	}
	last := step{Before: before, NewFolders: t.missingFolders(paths)}
	if err := t.writeJournal(append(earlier, last)); err != nil {
		return err
	}
	if err := change(); err != nil {
		if undone := t.undo(last); undone != nil {
			return errors.Join(err, undone)
		}
		return errors.Join(err, t.writeJournal(earlier))
	}
	if err := t.keepPermissions(before); err != nil {
		return err
	}
	after, err := t.save(paths)
	if err != nil {
		return err
	}
	last.After = fingerprints(after)
	return t.writeJournal(append(earlier, last))
}

// keepPermissions gives back the permissions that Git reset when it rewrote the
// files, apart from the executable bits, which a patch can change.
func (t tree) keepPermissions(before map[string]*savedFile) error {
	for path, file := range before {
		name := filepath.Join(t.root, path)
		if info, err := os.Lstat(name); file != nil && err == nil && info.Mode().IsRegular() {
			mode := file.Mode
			if info.Mode()&0o100 != mode&0o100 {
				mode = mode&^0o111 | info.Mode()&0o111
			}
			if err := os.Chmod(name, mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// Restore undoes the last [Apply] that is not yet undone, and returns the paths
// that it put back. It refuses if one of them has been edited since.
func Restore(ctx context.Context, packageDir string) ([]string, error) {
	t, err := findTree(ctx, packageDir)
	if err != nil {
		return nil, err
	}
	journal, err := t.readJournal()
	if err != nil {
		return nil, err
	}
	if len(journal) == 0 {
		return nil, errors.New("no applied patch is left to undo")
	}
	last := journal[len(journal)-1]
	paths := slices.Sorted(maps.Keys(last.Before))
	current, err := t.save(paths)
	if err != nil {
		return nil, err
	}
	// A file that is already as it was has no edit to lose.
	original, now := fingerprints(last.Before), fingerprints(current)
	edited := slices.DeleteFunc(differences(last.After, now), func(path string) bool { return original[path] == now[path] })
	if len(edited) > 0 {
		return nil, fmt.Errorf("restoring would lose edits made since the patch was applied (%s), so nothing was restored", some(edited))
	}
	if err := t.undo(last); err != nil {
		return nil, err
	}
	return paths, t.writeJournal(journal[:len(journal)-1])
}

// differences lists the keys whose values differ, in order.
func differences(a, b map[string]string) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return a[key] == b[key] })
}

// some names the first few paths.
func some(paths []string) string {
	const shown = 3
	names := strings.Trim(fmt.Sprintf("%q", paths[:min(shown, len(paths))]), "[]")
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", names, len(paths)-shown)
	}
	return names
}
