package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the deployment files, the launcher and the metrics to the programs that judge them. All must be on the PATH. */
@Tag("deployment")
class ValidatorsIT {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shellcheck bin/quorate",
                "hadolint config/docker/Dockerfile",
                "docker-compose -f config/docker/compose.yaml --profile command config --quiet",
                "kubernetes-validate --strict config/kubernetes/quorate.yaml",
                // It only prints what it does not understand, and exits with 0.
                "sed \"s|/opt/quorate|$PWD|\" config/systemd/quorate@.service > quorate@0.service && said=$(systemd-analyze verify ./quorate@0.service 2>&1) && ! grep quorate <<<$said",
                "quorate up --replicas 1 --base-port $port && quorate kv put a b && curl -fsS --noproxy '*' http://127.0.0.1:$((port + 1))/metrics | promtool check metrics"
            })
    void findsNothingWrong(String check) throws IOException, InterruptedException {
        try (Shell shell = new Shell(scratch)) {
            shell.environment.put("home", shell.install().toString());
            shell.environment.put("port", Integer.toString(FreePorts.next()));
            Shell.Outcome outcome = shell.attempt("cd \"$home\"; " + check);
            assertThat(outcome.exitCode()).as(outcome.out() + outcome.err()).isZero();
        }
    }
}
