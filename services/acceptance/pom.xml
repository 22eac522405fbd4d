<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.quorate</groupId>
    <artifactId>quorate-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>quorate-acceptance</artifactId>
  <name>Quorate acceptance tests</name>
  <description>Tests of the whole: the manual, releases, the architecture and real processes</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <packaged>${project.basedir}/../cli/target</packaged>
    <with.processes>*KillTest, *CommandsTest, LifecycleTest, MixedEnginesTest</with.processes>
    <it.test>*IT, ${with.processes}</it.test>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-cli</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-sql</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit5</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark</artifactId>
      <version>0.33.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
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
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- For the replicas that the tests start, which live for seconds. -->
            <JAVA_OPTS>${test.jit} -XX:+UseSerialGC</JAVA_OPTS>
          </environmentVariables>
          <systemPropertyVariables>
            <quorate.version>${project.version}</quorate.version>
            <quorate.started>${maven.build.timestamp}</quorate.started>
            <quorate.maven>${maven.home}</quorate.maven>
            <quorate.repository>${settings.localRepository}</quorate.repository>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludes>
                <exclude>${with.processes}</exclude>
              </excludes>
            </configuration>
          </execution>
          <!-- These try what has been packaged. Replicas also start several times faster from the jar and its class archive. -->
          <execution>
            <id>packaged</id>
            <configuration>
              <systemPropertyVariables>
                <quorate.jar>${packaged}/quorate.jar</quorate.jar>
              </systemPropertyVariables>
              <environmentVariables>
                <REPLICA_JAVA_OPTS>${test.jit} -XX:+UseSerialGC -XX:SharedArchiveFile=${packaged}/classes.jsa</REPLICA_JAVA_OPTS>
              </environmentVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
