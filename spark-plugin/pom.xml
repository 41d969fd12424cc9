<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sortie</groupId>
    <artifactId>sortie-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>spark-plugin</artifactId>
  <name>Sortie spark-plugin</name>
  <description>Spark's planner rules, operators and exchange, in the one jar that users take.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sortie</groupId>
      <artifactId>arrow-bridge</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- Prefers the stub of Spark's Exchange, and writes no class for it. -->
              <compilerArgs combine.children="append">
                <arg>-sourcepath</arg>
                <arg>${project.basedir}/src/stubs/java</arg>
                <arg>-implicit:none</arg>
                <arg>-Xprefer:source</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>META-INF/MANIFEST.MF</exclude>
                <exclude>META-INF/maven/**</exclude>
              </excludes>
            </filter>
            <filter>
              <!-- Of JCuda's native libraries, only the driver binding is loaded. -->
              <artifact>org.jcuda:jcuda-natives</artifact>
              <includes>
                <include>lib/libJCudaDriver*</include>
              </includes>
            </filter>
          </filters>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
              <resource>META-INF/LICENSE</resource>
              <file>${project.parent.basedir}/LICENSE</file>
            </transformer>
          </transformers>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/sortie.jar</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The same classes serve Scala 2.12, where Seq is in another package. See Scala.java. -->
    <profile>
      <id>scala-2.12</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <executions>
              <execution>
                <id>scala-2.12</id>
                <goals>
                  <goal>shade</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/sortie_2.12.jar</outputFile>
                  <relocations>
                    <relocation>
                      <pattern>scala.collection.immutable.Seq</pattern>
                      <shadedPattern>scala.collection.Seq</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>scala.collection.immutable.IndexedSeq</pattern>
                      <shadedPattern>scala.collection.IndexedSeq</shadedPattern>
                    </relocation>
                  </relocations>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- What is published as spark-plugin is sortie.jar, so it depends on nothing. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <executions>
              <execution>
                <id>published</id>
                <goals>
                  <goal>shade</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <!-- Or else a second build would shade the shaded jar. -->
              <forceCreation>true</forceCreation>
            </configuration>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>flatten-maven-plugin</artifactId>
            <configuration>
              <pomElements>
                <dependencies>remove</dependencies>
              </pomElements>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
