#!/bin/sh
# Builds main.dll with one of the .NET SDK's compilers, without MSBuild, which takes seconds and wants a network.
# Takes the `dotnet` command, the compiler's path in the SDK, and the compiler's arguments.
set -e
dotnet=$1
root=$(dirname "$dotnet")
newest() { printf '%s\n' "$@" | sort -V | tail -n 1; }
compiler=$(newest "$root"/sdk/*/"$2")
references=$(newest "$root"/packs/Microsoft.NETCore.App.Ref/*/ref/net*)
shift 2

printf -- '-r:"%s"\n' "$references"/*.dll >assize.rsp
dash=-
case $compiler in
*/vbc.dll) echo "-vbruntime:\"$references/Microsoft.VisualBasic.dll\"" >>assize.rsp ;;
*/fsc.dll)
    dash=--
    cp "${compiler%/*}/FSharp.Core.dll" .
    printf -- '-r:%s\n' "$references"/*.dll FSharp.Core.dll >assize.rsp
    ;;
esac
cat >main.runtimeconfig.json <<END
{"runtimeOptions": {"rollForward": "Major", "framework": {"name": "Microsoft.NETCore.App", "version": "${references##*/net}.0"}}}
END
exec "$dotnet" "$compiler" ${dash}nologo ${dash}target:exe ${dash}optimize+ ${dash}out:main.dll @assize.rsp "$@"
