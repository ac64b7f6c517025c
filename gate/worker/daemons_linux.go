package worker

// killMarked looks again for what was forked while it was looking.
const killMarked = `for _ in 1 2 3; do
	found=$(grep -lszxF -e "$0" /proc/[0-9]*/environ)
	[ -n "$found" ] || break
	for file in $found; do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
done`

// guardMarked kills the processes that have this entry in their environment,
// when release is called or when this process dies. It finds those that left
// their worker's process group.
func guardMarked(entry string) (release func(), err error) { return guard(killMarked, entry) }
