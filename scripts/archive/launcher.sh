#!/bin/sh
# Package managers link to this file from elsewhere. `command -p` finds readlink whatever PATH holds.
self=$(command -p readlink -f -- "$0") || exit
lib=${self%/*/*}/lib
exec "$lib/programs/node" "$lib/bin/winddown.js" "$@"
