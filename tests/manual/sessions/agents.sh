. "$(dirname "${BASH_SOURCE[0]}")/intent.sh"
