cp "$(dirname "${BASH_SOURCE[0]}")"/../../../demo/*.py .
git init --quiet && echo __pycache__ >.gitignore && git add --all && git commit --quiet --message start
if gb-run python3 checkout.py; then exit 1; fi
