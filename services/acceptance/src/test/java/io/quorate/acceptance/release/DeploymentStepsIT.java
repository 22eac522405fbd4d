package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's steps for Kubernetes and for a provisioner, with stand-ins for the programs that reach other hosts. */
class DeploymentStepsIT {
    @TempDir
    Path scratch;

    @Test
    void theStepsForKubernetesLeaveNoReplicasKeysOrDataWithTheAdministrator() throws Exception {
        try (Shell shell = new Shell(scratch)) {
            shell.install();
            String kubectl = """
                    kubectl() {    # each pod's volume is a directory here
                      [[ $1 == exec ]] || return 0
                      local pod words
                      while [[ $1 != -- ]]; do pod=$1; shift; done
                      words=("${@:2}")
                      "${words[@]//\\/var\\/lib\\/quorate/$volumes/$pod}"
                    }
                    volumes=$PWD/volumes
                    mkdir -p volumes/quorate-{0..3} administrator && cd administrator
                    """;
            shell.run(kubectl
                    + Shell.blocks("docs/operating/deploying.md", "## On Kubernetes", "sh")
                            .get(0));

            assertThat(shell.run("ls administrator/cluster")).isEqualTo("admin\nclient\n");
            for (int id = 0; id < 4; id++) {
                Path replica = scratch.resolve("volumes/quorate-" + id + "/replica");
                assertThat(replica.resolve("credentials.pem")).content().doesNotContain("PRIVATE KEY");
                assertThat(replica.resolve("keys.pem")).content().contains("PRIVATE KEY");
                shell.run("quorate verify " + replica);
            }
        }
    }

    @Test
    void kubernetesDeletesNoPodPastTheBudgetByItself() throws IOException {
        // A rolling update does not ask the budget, and with the policy Parallel it does not wait for unready pods
        // either.
        assertThat(Shell.CHECKOUT.resolve("config/kubernetes/quorate.yaml"))
                .content()
                .containsPattern("updateStrategy:\\s+type: OnDelete");
        assertThat(Shell.blocks("docs/operating/deploying.md", "## On Kubernetes", "sh")
                        .get(1))
                .contains("/eviction")
                .doesNotContain("delete pod");
    }

    @Test
    void theProvisionersExampleGivesTheUnitItsFilesAndSurvivesAReboot() throws IOException {
        String unitUser = Pattern.compile("(?m)^User=(.+)")
                .matcher(Files.readString(Shell.CHECKOUT.resolve("config/systemd/quorate@.service")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(Shell.blocks("docs/operating/membership.md", "### Running replicas elsewhere", "json")
                        .get(0))
                .contains("\"--chown=" + unitUser + ":", "\"enable\", \"--now\"");
    }
}
