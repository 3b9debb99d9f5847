<!-- RocketMQ has a logger of its own, which writes under the home directory unless it finds this file. -->
<configuration>
  <root level="OFF"/>
</configuration>
