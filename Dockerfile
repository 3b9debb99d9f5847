# Run `make jar` first.
FROM eclipse-temurin:17-jre
COPY target/evenkeel.jar /app/evenkeel.jar
USER 10001
ENV EVENKEEL_HOST=0.0.0.0
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-jar", "/app/evenkeel.jar"]
