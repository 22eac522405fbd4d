# Four replicas on one machine, to try things out. See docs/operating/deploying.md.
name: quorate

x-quorate: &quorate
  image: quorate:2.0.0
  pull_policy: never

x-replica: &replica
  <<: *quorate
  command: [replica, /var/lib/quorate]
  environment:
    QUORATE_LISTEN: 0.0.0.0
    QUORATE_HTTP_LISTEN: 0.0.0.0:8080
  depends_on:
    init:
      condition: service_completed_successfully
  restart: on-failure
  stop_grace_period: 70s
  mem_limit: 2g
  healthcheck:
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /ready HTTP/1.0\r\n\r\n' >&3 && grep -q '^ready' <&3
    interval: 5s
    start_period: 1m

services:
  # Makes the cluster once, and gives each party a volume that holds its own keys alone.
  init:
    <<: *quorate
    user: root
    entrypoint: [bash, -euc]
    command:
      - |
        [[ -z $$(find /out -type f) ]] || exit 0
        quorate init --cluster /tmp/cluster --hosts replica-0,replica-1,replica-2,replica-3
        cp -a /tmp/cluster/. /out
        chown -R quorate: /out
    volumes:
      - replica-0:/out/replica-0
      - replica-1:/out/replica-1
      - replica-2:/out/replica-2
      - replica-3:/out/replica-3
      - client:/out/client
      - admin:/out/admin

  replica-0:
    <<: *replica
    volumes: ["replica-0:/var/lib/quorate"]
    ports: ["127.0.0.1:8080:8080"]

  replica-1:
    <<: *replica
    volumes: ["replica-1:/var/lib/quorate"]
    ports: ["127.0.0.1:8081:8080"]

  replica-2:
    <<: *replica
    volumes: ["replica-2:/var/lib/quorate"]
    ports: ["127.0.0.1:8082:8080"]

  replica-3:
    <<: *replica
    volumes: ["replica-3:/var/lib/quorate"]
    ports: ["127.0.0.1:8083:8080"]

  # docker compose run --rm quorate kv put greeting hello
  quorate:
    <<: *quorate
    profiles: [command]
    environment:
      QUORATE_CLUSTER: /cluster
    volumes:
      - client:/cluster/client
      - admin:/cluster/admin

volumes:
  replica-0:
  replica-1:
  replica-2:
  replica-3:
  client:
  admin:
