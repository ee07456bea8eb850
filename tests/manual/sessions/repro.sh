. "$(dirname "${BASH_SOURCE[0]}")/console.sh"
