<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sortie</groupId>
    <artifactId>sortie-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gpu-kernels</artifactId>
  <name>Sortie gpu-kernels</name>
  <description>Partition, sort, select, merge and gather over plain buffers, on a GPU or the CPU.</description>

</project>
