<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.varve</groupId>
    <artifactId>varve-connector-common</artifactId>
    <version>0.1.0</version>
    <relativePath>../common/pom.xml</relativePath>
  </parent>

  <artifactId>varve-spark-4.0_2.13</artifactId>
  <name>Varve for Spark 4.0</name>
</project>
