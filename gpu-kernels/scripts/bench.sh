#!/usr/bin/env bash
# Builds the kernel benchmark and its peer, CUB, and runs it. --help lists the options.
set -euo pipefail
cd "$(dirname "$0")/.."

../mvnw -q -f .. -Dquick -DskipTests -pl gpu-kernels -am test-compile dependency:build-classpath \
  -Dmdep.outputFile=target/bench.classpath
readonly java=${JAVA_HOME:+$JAVA_HOME/bin/}java
readonly main=dev.sortie.kernels.internal.bench.KernelBench
classes=target/test-classes:target/classes:$(<target/bench.classpath)

# CUB takes minutes to compile, so first see that the options are good and that there is a GPU.
# --help, --arrays and --crossovers need no CUB, and are done with that.
"$java" -cp "$classes" "$main" "$@"
[[ " $* " != *" --help "* && " $* " != *" --arrays "* && " $* " != *" --crossovers "* ]] || exit 0
scripts/compile.sh peer all
exec "$java" -Dsortie.peer="$PWD/target/cub/libpeer.so" -cp "$classes" "$main" "$@"
