package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the manual on four hosts and an administrator's, each a network namespace with a home of its own, on a bridge
 * that leads nowhere else. Its ssh and scp only enter those. The replicas run as an ordinary user.
 */
@Tag("deployment")
class HostsIT {
    private static final String NETWORK = """
            ip netns add $net-bridge
            ip -n $net-bridge link add name hub up type bridge
            for n in 1 2 3 4 9; do
              host=$net-192.0.2.$n
              ip netns add $host
              ip -n $host link add name eth0 type veth peer name port$n netns $net-bridge
              ip -n $net-bridge link set port$n master hub up
              ip -n $host address add 192.0.2.$n/24 dev eth0
              ip -n $host link set eth0 up
              ip -n $host link set lo up
              install -d -o nobody 192.0.2.$n
            done
            mkdir shims
            cat > shims/ssh <<'END'
            #!/bin/bash
            cd "$homes/$1" && exec ip netns exec "$net-$1" setpriv --reuid nobody --regid nogroup --clear-groups bash -c "${*:2}"
            END
            cat > shims/scp <<'END'
            #!/bin/bash
            target=$homes/${3/://}
            cp -r "$2" "$target" && chown -R nobody "$target"
            END
            chmod +x shims/*
            """;

    private static final String LOAD = """
            (while [[ ! -e stop ]]; do echo 'kv add calls 1'; sleep 0.01; done) | quorate shell --json > answers &
            load=$!
            trap 'touch stop' EXIT
            until [[ -s answers ]]; do sleep 0.1; done
            """;

    @TempDir
    Path scratch;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void aGroupIsDeployedAndRestartedUnderLoadAsTheManualSays() throws IOException, InterruptedException {
        Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxr-xr-x"));
        Shell shell = new Shell(scratch);
        shell.install();
        shell.environment.put("net", "quorate-" + ProcessHandle.current().pid());
        shell.environment.put("homes", scratch.toString());
        shell.environment.merge("PATH", scratch.resolve("shims") + ":", (path, shims) -> shims + path);
        try (shell) {
            shell.run(NETWORK);
            String deployed = administer(shell, steps("docs/operating/deploying.md", "## On several hosts"));
            assertThat(deployed).contains("hello");
            assertThat(shell.run("grep -rl 'PRIVATE KEY' 192.0.2.9").lines())
                    .containsExactlyInAnyOrder(
                            "192.0.2.9/cluster/admin/credentials.pem", "192.0.2.9/cluster/client/credentials.pem");
            assertThat(shell.attempt("ssh 192.0.2.9 curl -s --noproxy \\\\* http://192.0.2.1:11001/live")
                            .exitCode())
                    .as("HTTP is on loopback alone")
                    .isEqualTo(7);

            String pids = "cat 192.0.2.[1-4]/cluster/replica-*/replica.pid";
            List<String> before = shell.run(pids).lines().toList();
            String sum = administer(
                    shell,
                    LOAD + steps("docs/operating/restarts-and-repairs.md", "## Rolling restarts and upgrades")
                            + "touch stop; wait $load; quorate audit; quorate kv get calls");

            List<String> answers = Files.readAllLines(scratch.resolve("192.0.2.9/answers"));
            System.out.println(answers.size() + " calls during the rolling restart");
            assertThat(answers).hasSizeGreaterThan(100).allMatch(line -> line.contains("\"ok\":true"));
            assertThat(sum).endsWith("\n" + answers.size() + "\n");
            assertThat(shell.run(pids).lines()).hasSize(4).doesNotContainAnyElementsOf(before);
        } finally {
            shell.attempt("for name in bridge 192.0.2.{1,2,3,4,9}; do ip netns delete $net-$name || true; done");
        }
    }

    private static String steps(String page, String heading) throws IOException {
        return String.join("", Shell.blocks(page, heading, "sh"));
    }

    private static String administer(Shell shell, String script) throws IOException, InterruptedException {
        shell.environment.put("script", script);
        return shell.run(
                "cd 192.0.2.9 && ip netns exec $net-192.0.2.9 env no_proxy='*' bash -euo pipefail -c \"$script\"");
    }
}
