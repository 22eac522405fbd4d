<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- These tests provoke faults by the thousand. -->
  <logger name="io.quorate" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
