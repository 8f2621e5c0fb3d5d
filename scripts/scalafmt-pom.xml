<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves scalafmt's class path. Keep the version equal to the one in .scalafmt.conf, or scalafmt downloads that one. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cerium</groupId>
  <artifactId>scalafmt</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.scalameta</groupId>
      <artifactId>scalafmt-cli_2.13</artifactId>
      <version>3.7.17</version>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
