cp "$(dirname "${BASH_SOURCE[0]}")"/../../../demo/*.py .
git init --quiet && git add --all && git commit --quiet --message start
