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

  <properties>
    <!-- Which GPUs to compile for: all, off, or one architecture such as 90. -->
    <sortie.cuda>all</sortie.cuda>
    <networks.package>dev/sortie/kernels/internal/networks</networks.package>
    <networks.output>${project.build.directory}/generated-sources/networks</networks.output>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda</artifactId>
      <version>${jcuda.version}</version>
      <exclusions>
        <!-- Its choice follows the machine that builds, rather than the one that runs. -->
        <exclusion>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda-natives</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda-natives</artifactId>
      <version>${jcuda.version}</version>
      <classifier>linux-x86_64</classifier>
      <scope>runtime</scope>
    </dependency>
    <!-- For the kernel benchmark. -->
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
      <scope>test</scope>
    </dependency>
    <!-- The judge of the GPU's compression. -->
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
      <version>1.1.10.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>networks</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <mkdir dir="${project.build.directory}/generator"/>
                <javac srcdir="${project.build.sourceDirectory}" includes="${networks.package}/*.java"
                       destdir="${project.build.directory}/generator" includeantruntime="false"/>
                <java classname="dev.sortie.kernels.internal.networks.NetworkGenerator"
                      classpath="${project.build.directory}/generator" fork="true"
                      resultproperty="networks.status" errorproperty="networks.error">
                  <arg file="${project.basedir}/src/main/resources/${networks.package}/sorting-networks.txt"/>
                  <arg file="${networks.output}"/>
                </java>
                <fail message="${networks.error}">
                  <condition>
                    <isfailure code="${networks.status}"/>
                  </condition>
                </fail>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <id>networks</id>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${networks.output}/java</source>
              </sources>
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
              <excludedGroups>fake-driver</excludedGroups>
            </configuration>
          </execution>
          <!-- A JVM has one libcuda.so.1, so these tests get their own. -->
          <execution>
            <id>fake-driver</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>fake-driver</groups>
              <environmentVariables>
                <LD_LIBRARY_PATH>${project.build.directory}/fake-driver</LD_LIBRARY_PATH>
                <SORTIE_FAKE_DRIVER>${project.build.directory}/fake-driver/controls</SORTIE_FAKE_DRIVER>
              </environmentVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- For the tests of other modules, which run examples, or need a GPU or the fake driver. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/DocExample.class</include>
                <include>**/cuda/Gpu.class</include>
                <include>**/cuda/OnFakeDriver*.class</include>
                <include>**/internal/GuardedMemory*.class</include>
                <include>**/internal/parquet/*.class</include>
                <include>**/cuda/FakeDriver.class</include>
                <include>**/cuda/FakeDriver$*.class</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>cuda</id>
      <activation>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.0</version>
            <configuration>
              <executable>bash</executable>
            </configuration>
            <executions>
              <execution>
                <id>kernels</id>
                <phase>compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>scripts/compile.sh kernels ${sortie.cuda}</commandlineArgs>
                </configuration>
              </execution>
              <execution>
                <id>fake-driver</id>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <skip>${skipTests}</skip>
                  <commandlineArgs>scripts/compile.sh fake-driver ${sortie.cuda}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>no-cuda</id>
      <activation>
        <os>
          <name>!Linux</name>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>cpu-only</id>
                <phase>compile</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <echo>Building a CPU-only jar, since the GPU back end needs Linux.</echo>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
