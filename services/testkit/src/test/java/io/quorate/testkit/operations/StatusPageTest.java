package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.Client;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.HttpAnswer;
import io.quorate.testkit.fixtures.Polling;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Skipped where there is no Chromium. The picture that it takes stays in target/. */
@Tag("acceptance")
class StatusPageTest {
    private static final int LINE_COLOUR = 0x0072B2;

    @TempDir
    Path profile;

    @Test
    void aBrowserShowsMembersLeaderAndThroughput() throws IOException, InterruptedException {
        Optional<Path> chromium = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(name -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(chromium.isPresent(), "Chromium is not on the PATH");
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("http.listen", "127.0.0.1")
                .start()) {
            cluster.stop(3);
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            int port = cluster.port(1);
            Polling.until("the chart has a line", () -> {
                CountingService.add(client);
                return Pattern.compile("class=requests points=\"(\\S+ ){3}")
                        .matcher(HttpAnswer.get(port, "/").text())
                        .find();
            });
            Polling.until(
                    "it is ready without the third member",
                    () -> HttpAnswer.get(port, "/").text().contains(">Ready</p>"));
            Path picture = Path.of("target", "status-page.png").toAbsolutePath();
            Files.deleteIfExists(picture);

            String page = render(chromium.get(), "http://127.0.0.1:" + (port + 1) + "/", picture);

            assertThat(page)
                    .contains("<h1>Quorate replica 1</h1>", ">Ready</p>", "voting, leader</td>", "not heard</td>");
            assertThat(page).doesNotContain("<script", "src=", "url(", "@import", "//");
            assertThat(page.split("<tr>", -1)).hasSize(2 + 4);
            BufferedImage image = ImageIO.read(picture.toFile());
            int[] lowerRight = image.getRGB(600, 400, 300, 300, null, 0, 300);
            assertThat(IntStream.of(lowerRight)
                            .filter(pixel -> (pixel & 0xFFFFFF) == LINE_COLOUR)
                            .count())
                    .isPositive();
        }
    }

    private String render(Path chromium, String url, Path picture) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(chromium.toString(), "--user-data-dir=" + profile.resolve("data"), "--screenshot=" + picture));
        command.addAll(List.of(
                ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server"
                                + " --disable-component-update --disable-sync --window-size=900,800 --dump-dom")
                        .split(" ")));
        command.add("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox"); // It refuses to start as root otherwise.
        }
        command.add(url);
        Path page = profile.resolve("page.html");
        Path errors = profile.resolve("errors");
        Process browser = new ProcessBuilder(command)
                .redirectOutput(page.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertThat(browser.waitFor(2, TimeUnit.MINUTES) && browser.exitValue() == 0)
                    .as(Files.readString(errors))
                    .isTrue();
            return Files.readString(page);
        } finally {
            browser.destroyForcibly();
        }
    }
}
