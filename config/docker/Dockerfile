# In the unpacked archive: docker build -f config/docker/Dockerfile -t quorate:2.0.0 .
FROM eclipse-temurin:25-jre

COPY bin /opt/quorate/bin
COPY lib /opt/quorate/lib
COPY config/ycsb /opt/quorate/config/ycsb
RUN groupadd --gid 10001 quorate \
    && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /var/lib/quorate quorate \
    && install -d -o quorate -g quorate -m 700 /var/lib/quorate

ENV PATH=/opt/quorate/bin:$PATH
# The rest of the container's memory is for network buffers and the JVM itself.
ENV JAVA_OPTS=-XX:MaxRAMPercentage=60

USER 10001:10001
WORKDIR /var/lib/quorate
ENTRYPOINT ["quorate"]
CMD ["--help"]
