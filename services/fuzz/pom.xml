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

  <artifactId>quorate-fuzz</artifactId>
  <name>Quorate fuzzing</name>
  <description>Jazzer targets for the decoders, built only in the profile fuzz</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-kv</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-tuples</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-sql</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-kv</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quorate</groupId>
      <artifactId>quorate-jdbc</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
