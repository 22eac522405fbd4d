<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.quorate</groupId>
    <artifactId>quorate-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>quorate-benchmarks</artifactId>
  <name>Quorate benchmarks</name>
  <description>End-to-end loads and the YCSB binding</description>

  <dependencies>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-kv</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-tuples</artifactId>
    </dependency>
    <dependency>
      <groupId>site.ycsb</groupId>
      <artifactId>core</artifactId>
      <version>0.17.0</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <!-- Only for the experiments, whose script supplies them: they must not reach the command. -->
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-durability</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-testkit</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.knowm.xchart</groupId>
      <artifactId>xchart</artifactId>
      <version>3.8.8</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.22.4</version>
      <scope>provided</scope>
    </dependency>
    <!-- The engines of TPC-C's baseline; H2 comes with the SQL service. -->
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-sql</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.hsqldb</groupId>
      <artifactId>hsqldb</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
