<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sortie</groupId>
    <artifactId>sortie-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>benchmarks</artifactId>
  <name>Sortie benchmarks</name>
  <description>The sortie command and the benchmark jobs.</description>

  <properties>
    <jmh.version>1.37</jmh.version>
    <skippedTags>slow</skippedTags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
    </dependency>
    <dependency>
      <groupId>dev.sortie</groupId>
      <artifactId>spark-plugin</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.sortie</groupId>
      <artifactId>assess</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-examples</artifactId>
      <version>3.4.2</version>
      <scope>test</scope>
      <exclusions>
        <!-- Spark brings Hadoop's client. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>sortie-bench</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.sortie.command.Main</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries-beside-the-jar</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>picocli,tpch,guava</includeArtifactIds>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>class-path-of-embedded-spark</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>compile</includeScope>
              <!-- These come from sortie.jar and sortie-assess.jar. -->
              <excludeGroupIds>dev.sortie,org.jcuda</excludeGroupIds>
              <outputFile>${project.build.directory}/classpath</outputFile>
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>own-spark</excludedGroups>
            </configuration>
          </execution>
          <!-- These start and stop Spark, so they cannot share a JVM with the others' session. -->
          <execution>
            <id>own-spark</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>own-spark</groups>
              <excludedGroups>${skippedTags}</excludedGroups>
            </configuration>
          </execution>
        </executions>
        <configuration>
          <!-- Most time goes to planning small queries, which the optimising compiler only slows. -->
          <argLine>-Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC ${spark.jvm.options}</argLine>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
          <systemPropertyVariables>
            <log4j2.configurationFile>classpath:sortie-log4j2.properties</log4j2.configurationFile>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds the peers, which fetch 180 MB, and all of TPC-H. -->
    <profile>
      <id>slow</id>
      <properties>
        <skippedTags />
      </properties>
    </profile>
  </profiles>
</project>
