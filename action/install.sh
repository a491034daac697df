# shellcheck shell=bash source-path=SCRIPTDIR
# Puts winddown on the PATH of the job's later steps.
# shellcheck source=common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

archive=$INPUT_ARCHIVE
checksum=$INPUT_ARCHIVE_SHA256

download() {
  curl --fail --silent --show-error --location --globoff --retry 3 --output "$2" --url "$1" ||
    fail "cannot download $1. Set the input archive to the path or URL of a release archive" 1
}

if [ -z "$archive" ]; then
  if [ -z "$checksum" ] && command -v winddown; then exit; fi
  [ -n "$ACTION_REPOSITORY" ] || fail 'winddown is not on PATH. Set the input archive to the path or URL of a release archive'
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) platform=linux-amd64 ;;
    Linux-ARM64) platform=linux-arm64 ;;
    macOS-X64) platform=darwin-amd64 ;;
    macOS-ARM64) platform=darwin-arm64 ;;
    *) fail "there is no release for $RUNNER_OS on $RUNNER_ARCH" ;;
  esac
  version=$(sed -n 's/^  "version": "\(.*\)",$/\1/p' "$GITHUB_ACTION_PATH/package.json")
  archive=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/winddown-$version-$platform.tar.gz
  if [ -z "$checksum" ]; then
    download "$archive.sha256" "$folder/checksum"
    checksum=$(cut -c1-64 "$folder/checksum")
  fi
fi

if [[ $archive =~ ^https?:// ]]; then
  [ -n "$checksum" ] || fail 'an archive at a URL needs the input archive-sha256'
  download "$archive" "$folder/archive.tar.gz"
  archive=$folder/archive.tar.gz
fi
[ -f "$archive" ] || fail "there is no file $archive"

if [ -n "$checksum" ]; then
  actual=$(openssl dgst -sha256 -r <"$archive" | cut -c1-64)
  [ "$actual" = "$checksum" ] || fail "the archive's checksum is $actual, not $checksum" 1
fi

tar -xzf - -C "$folder" <"$archive"
[ -x "$folder/winddown/bin/winddown" ] || fail 'the archive has no winddown/bin/winddown'
echo "$folder/winddown/bin" >>"$GITHUB_PATH"
