package io.quorate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CounterTest {
    @Test
    void eachRunCountsOnFromTheLast(@TempDir Path scratch) {
        int port = new Random()
                .ints(100, 20_000, 32_000)
                .filter(first -> IntStream.range(first, first + 4).allMatch(CounterTest::isFree))
                .findFirst()
                .orElseThrow();
        String[] args = {scratch.resolve("cluster").toString(), Integer.toString(port)};
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Counter.main(args);
            Counter.main(args);
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines()).containsExactly("1", "2");
    }

    private static boolean isFree(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
