# A node on your own servers. Keep the secrets out of this file:
#
#   EVENKEEL_DATABASE_FILE                            mysql://evenkeel:PASSWORD@db.example.com:3306?sslMode=VERIFY_IDENTITY
#   EVENKEEL_BROKER_PROPERTIES_SASL_JAAS_CONFIG_FILE  org.apache.kafka.common.security.scram.ScramLoginModule required username="evenkeel" password="PASSWORD";
#   EVENKEEL_API_TOKEN_FILE
#   EVENKEEL_ADMIN_TOKEN_FILE
host: 0.0.0.0
broker: kafka://kafka-1.example.com:9093,kafka-2.example.com:9093
brokerProperties:
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
partitions: 8
# tls:
#   certificate: /etc/evenkeel/tls.crt
#   key: /etc/evenkeel/tls.key
