#!/usr/bin/env bash
# Uses the last commit in every way that a user would, from a folder outside the checkout.
#
# usage: run.sh ENVIRONMENT [CHECK...]
# ENVIRONMENT is a conda environment, made by:
#   micromamba create -p ENVIRONMENT -c conda-forge 'pyspark=4.1' grpcio grpcio-status zstandard
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "${1:?give the folder of a conda environment with pyspark}/bin" && pwd):$PATH
checks=("${@:2}")
((${#checks[@]})) || checks=(demo doctor library submit packages shell extensions connect standalone)

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
export SPARK_LOCAL_IP=127.0.0.1

readonly clone="$work/a path with spaces" version=0.1.0
readonly local_spark=(--master 'local[2]' --conf spark.ui.enabled=false)
readonly plugin=(--conf spark.plugins=dev.sortie.SortiePlugin)
readonly sql=(spark-sql "${local_spark[@]}" --conf spark.sql.catalogImplementation=in-memory
  --conf spark.sql.adaptive.enabled=false)
# What is installed goes to a repository of our own, in front of the user's.
readonly maven=("$clone/mvnw" -B -ntp "-Dmaven.repo.local=$work/installed"
  "-Dmaven.repo.local.tail=$HOME/.m2/repository")

# usage: expect PATTERN COMMAND...
expect() {
  if ! "${@:2}" >log 2>&1 || ! grep -Eq -- "$1" log; then
    tail -n 60 log
    echo "FAILED: expected '$1' from: ${*:2}"
    exit 1
  fi
}

expect_countdown() {
  grep -Ex '7[0-9]' log | xargs >rows || true
  expect '^72 71 70$' cat rows
}

free_port() {
  python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

release() {
  [[ -d published ]] && return
  expect 'BUILD SUCCESS' "${maven[@]}" -f "$clone" -Prelease -Dquick -DskipTests -pl spark-plugin -am \
    -Dgpg.skip "-Dsortie.url=file://$work" "-DaltDeploymentRepository=test::file://$work/published" deploy
  cp "$clone/spark-plugin/target/sortie.jar" .
}

check_demo() {
  expect 'results agree' "$clone/bin/sortie" demo --repeats 1
}

check_doctor() {
  expect '^CPU sort .* verified' "$clone/bin/sortie" doctor
}

check_library() {
  release
  cp -r "$here/library-user" .
  expect '^\[10, 20, 30]' "${maven[@]}" -f library-user "-Dsortie.version=$version" \
    compile org.codehaus.mojo:exec-maven-plugin:3.5.0:java -Dexec.mainClass=example.Main
}

check_submit() {
  release
  expect 'Sort by k ASC NULLS FIRST: taken by Sortie' \
    spark-submit "${local_spark[@]}" --jars sortie.jar "${plugin[@]}" job.py
}

check_packages() {
  release
  for kind in .pom -sources.jar -javadoc.jar; do
    expect '' ls published/dev/sortie/{gpu-kernels/$version/gpu-kernels,spark-plugin/$version/spark-plugin}-$version$kind
  done
  cat >ivy.xml <<END
<ivysettings>
  <settings defaultResolver="test"/>
  <resolvers><ibiblio name="test" m2compatible="true" root="file://$work/published"/></resolvers>
</ivysettings>
END
  expect 'SortieSort' "${sql[@]}" --packages dev.sortie:spark-plugin:$version "${plugin[@]}" \
    --conf "spark.jars.ivy=$work/ivy" --conf "spark.jars.ivySettings=$work/ivy.xml" \
    -e 'EXPLAIN SELECT id FROM range(3) ORDER BY -id; SELECT id FROM range(70, 73) ORDER BY -id'
  expect_countdown
  expect '^dev.sortie_spark-plugin-[0-9.]*jar$' ls -m ivy/jars
}

check_shell() {
  release
  expect 'RESULT 1a 2b 3c; 2 1 0; true' spark-shell "${local_spark[@]}" --jars sortie.jar "${plugin[@]}" <<'END'
case class Value(text: String)
val pairs = sc.parallelize(Seq(3L -> Value("c"), 1L -> Value("a"), 2L -> Value("b")), 2)
val sorted = dev.sortie.Sortie.sortByKey(org.apache.spark.api.java.JavaPairRDD.fromRDD(pairs), classOf[Long]).rdd
val query = spark.range(3).orderBy(-$"id")
println(Seq("RESULT " + sorted.collect().map(p => s"${p._1}${p._2.text}").mkString(" "), query.collect().mkString(" "), query.queryExecution.executedPlan.toString.contains("SortieSort")).mkString("; "))
END
}

# With no plugin, beside Iceberg's extension, without which WRITE ORDERED BY does not parse.
check_extensions() {
  release
  expect 'BUILD SUCCESS' "${maven[@]}" org.apache.maven.plugins:maven-dependency-plugin:3.9.0:copy \
    -Dartifact=org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 -DoutputDirectory=. -Dmdep.stripVersion
  expect 'SortieSort' "${sql[@]}" --jars sortie.jar,iceberg-spark-runtime-4.1_2.13.jar \
    --conf spark.sql.extensions=dev.sortie.SortieExtensions,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions \
    --conf spark.sql.catalog.ice=org.apache.iceberg.spark.SparkCatalog \
    --conf spark.sql.catalog.ice.type=hadoop --conf "spark.sql.catalog.ice.warehouse=$work/ice" \
    -e "CREATE TABLE ice.t (k long) USING iceberg; ALTER TABLE ice.t WRITE LOCALLY ORDERED BY k DESC;
        EXPLAIN INSERT INTO ice.t SELECT * FROM range(70, 73, 1, 1);
        INSERT INTO ice.t SELECT * FROM range(70, 73, 1, 1); SELECT * FROM ice.t"
  expect_countdown
}

check_connect() {
  release
  port=$(free_port)
  spark-submit "${local_spark[@]}" --jars sortie.jar "${plugin[@]}" \
    --conf spark.connect.grpc.binding.address=127.0.0.1 --conf "spark.connect.grpc.binding.port=$port" \
    --class org.apache.spark.sql.connect.service.SparkConnectServer >server.log 2>&1 &
  expect 'Python got the right rows' python job.py "sc://127.0.0.1:$port"
}

# A master and a worker, with the GPU settings of docs/install.md. Any machine can claim a GPU 0.
check_standalone() {
  release
  port=$(free_port)
  printf '#!/bin/sh\necho %q\n' '{"name": "gpu", "addresses": ["0"]}' >find-gpus
  chmod +x find-gpus
  printf '%s\n' 'spark.master.rest.enabled false' 'spark.worker.resource.gpu.amount 1' \
    "spark.worker.resource.gpu.discoveryScript $work/find-gpus" >cluster.conf
  spark-class org.apache.spark.deploy.master.Master --host 127.0.0.1 --port "$port" --webui-port 0 \
    --properties-file cluster.conf >master.log 2>&1 &
  spark-class org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --webui-port 0 --cores 2 \
    --work-dir "$work/worker" --properties-file cluster.conf "spark://127.0.0.1:$port" >worker.log 2>&1 &
  expect 'Successfully registered' timeout 90 bash -c 'until grep registered worker.log; do sleep 1; done'
  expect 'Python got the right rows' spark-submit --master "spark://127.0.0.1:$port" --jars sortie.jar "${plugin[@]}" \
    --conf spark.ui.enabled=false --conf spark.executor.cores=2 \
    --conf spark.executor.resource.gpu.amount=1 --conf spark.task.resource.gpu.amount=0.5 job.py
  expect 'Sortie back end' cat worker/*/0/stderr
}

git clone -q "file://$(git -C "$here" rev-parse --show-toplevel)" "$clone"
cp "$here/job.py" .
for check in "${checks[@]}"; do
  "check_$check"
  echo "$check: passed"
done
