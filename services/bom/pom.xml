<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of Netty, Hibernate and the rest it would force on whoever imports it. -->
  <groupId>io.quorate</groupId>
  <artifactId>quorate-bom</artifactId>
  <version>2.0.0</version>
  <packaging>pom</packaging>

  <name>Quorate bill of materials</name>
  <description>One version for all of Quorate's libraries</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-durability</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-kv</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-tuples</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-fleet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.quorate</groupId>
        <artifactId>quorate-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
