<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sortie</groupId>
    <artifactId>sortie-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>integration-tests</artifactId>
  <name>Sortie integration-tests</name>
  <description>The packaged jar against stock Spark.</description>

  <properties>
    <!-- Tests alone make no jar. -->
    <maven.install.skip>true</maven.install.skip>
    <skippedTags>slow</skippedTags>
    <!-- One test JVM by default, so that GPU tests have the GPU to themselves. -->
    <integration.forks>1</integration.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sortie</groupId>
      <artifactId>spark-plugin</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.sortie</groupId>
      <artifactId>benchmarks</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpcds</groupId>
      <artifactId>tpcds</artifactId>
      <version>1.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>spark-sql-test-files</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.spark</groupId>
                  <artifactId>spark-sql_${scala.binary.version}</artifactId>
                  <version>${spark.version}</version>
                  <classifier>tests</classifier>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                  <destFileName>spark-sql-tests.jar</destFileName>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <!-- After packaging, since the tests load sortie.jar and not the modules it is made of. -->
            <phase>integration-test</phase>
          </execution>
        </executions>
        <configuration>
          <!-- Most time goes to planning small queries, which the optimising compiler only slows. -->
          <argLine>-Xmx3g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC ${spark.jvm.options}</argLine>
          <excludedGroups>${skippedTags}</excludedGroups>
          <forkCount>${integration.forks}</forkCount>
          <classpathDependencyExcludes>
            <exclude>dev.sortie:spark-plugin</exclude>
            <exclude>dev.sortie:arrow-bridge</exclude>
            <exclude>dev.sortie:gpu-kernels</exclude>
            <exclude>org.jcuda:*</exclude>
          </classpathDependencyExcludes>
          <additionalClasspathElements>
            <element>${project.parent.basedir}/spark-plugin/target/sortie.jar</element>
          </additionalClasspathElements>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
          <systemPropertyVariables>
            <log4j2.configurationFile>classpath:sortie-log4j2.properties</log4j2.configurationFile>
            <sortie.sparkTestsJar>${project.build.directory}/spark-sql-tests.jar</sortie.sparkTestsJar>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds all of TPC-H and TPC-DS, gigabyte inputs, and the longer cluster tests. -->
    <profile>
      <id>slow</id>
      <properties>
        <skippedTags />
      </properties>
    </profile>
  </profiles>
</project>
