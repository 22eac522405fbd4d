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

  <artifactId>quorate-jmh</artifactId>
  <name>Quorate JMH benchmarks</name>
  <description>Benchmarks of the hot parts, built only in the profile benchmarks</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <jmh.version>1.37</jmh.version>
    <errorprone.paths>-XepExcludedPaths:.*/generated-sources/.*</errorprone.paths>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-kv</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-tuples</artifactId>
    </dependency>
    <dependency>
      <groupId>software.amazon.cryptools</groupId>
      <artifactId>AmazonCorrettoCryptoProvider</artifactId>
      <classifier>${corretto.platform}</classifier>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
  </dependencies>

  <build>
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
    </plugins>
  </build>
</project>
