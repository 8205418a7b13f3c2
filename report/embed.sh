#!/bin/sh
# embed.sh NAME FILE...: prints C that defines NAME as the files' text, one after another.
set -eu
name=$1
shift
bytes=$(od -An -v -to1 "$@")
printf 'const char %s[] =\n' "$name"
printf '%s\n' "$bytes" | sed 's/  */\\/g; s/.*/    "&"/'
echo ';'
