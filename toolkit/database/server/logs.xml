<?xml version="1.0" encoding="UTF-8"?>
<Configuration status="ERROR">
  <Appenders>
    <Console name="Console" target="SYSTEM_OUT">
      <PatternLayout pattern="%d{yyyy-MM-dd HH:mm:ss}{GMT+0} %-5p %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="$level"><AppenderRef ref="Console"/></Root>
    <!-- GDS logs every percent of every run. -->
    <Logger name="org.neo4j.gds" level="error"/>
  </Loggers>
</Configuration>
