package git

import (
	"context"
	"strings"
)

const tagPrefix = "refs/tags/"

// Tags lists the names of the clone's tags.
func (r *Repository) Tags(ctx context.Context) ([]string, error) {
	tags, err := r.refs(ctx, tagPrefix)
	for i := range tags {
		tags[i] = strings.TrimPrefix(tags[i], tagPrefix)
	}
	return tags, err
}

// RemoteTags lists the names of the remote's tags.
func (r *Repository) RemoteTags(ctx context.Context) ([]string, error) {
	lines, err := r.list(ctx, "", "--tags", "--refs", "source")
	var tags []string
	for _, line := range lines {
		if _, tag, ok := strings.Cut(line, "\t"+tagPrefix); ok {
			tags = append(tags, tag)
		}
	}
	return tags, err
}

// TagCommits maps tags to their commits, fetching at one go those that the
// clone lacks. A tag of something other than a commit is left out.
func (r *Repository) TagCommits(ctx context.Context, tags []string) (map[string]Commit, error) {
	if len(tags) == 0 {
		return nil, nil
	}
	peel := r.user()
	for _, tag := range tags {
		peel.Stdin += tagPrefix + tag + "^{}\n"
	}
	out, err := peel.Run(ctx, "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	var absent []string
	for i, line := range strings.Split(out, "\n") {
		if hashes[tags[i]] = line; !hexName.MatchString(line) {
			absent = append(absent, tagPrefix+tags[i])
		}
	}
	if len(absent) > 0 {
		fetched, err := r.Fetch(ctx, "", absent...)
		if err != nil {
			return nil, err
		}
		for i, ref := range absent {
			hashes[strings.TrimPrefix(ref, tagPrefix)] = fetched[i]
		}
	}
	commits := map[string]Commit{}
	for tag, hash := range hashes {
		if commit, err := r.read(ctx, hash); err == nil {
			commits[tag] = commit
		}
	}
	return commits, ctx.Err()
}
