<!--
  Logs to a file that rolls at 20 MB and keeps ten old ones, for a replica that runs for months.
  Give each replica its own file:

    JAVA_OPTS="-Dlogback.configurationFile=config/logging/rolling.xml -Dquorate.log.file=replica-0.log" \
      quorate replica cluster/replica-0
-->
<configuration>
  <variable name="file" value="${quorate.log.file:-quorate.log}"/>

  <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>${file}</file>
    <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>${file}.%i</fileNamePattern>
      <maxIndex>10</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>20MB</maxFileSize>
    </triggeringPolicy>
    <encoder>
      <charset>UTF-8</charset>
      <!-- Control characters are replaced, so that text from a peer cannot forge a line. -->
      <pattern>%date{ISO8601} %-5level [%thread] %logger{0}: %replace(%msg){'\p{Cntrl}', '?'}%n</pattern>
    </encoder>
  </appender>

  <logger name="io.quorate" level="${quorate.log.level:-INFO}"/>
  <root level="WARN">
    <appender-ref ref="file"/>
  </root>
</configuration>
