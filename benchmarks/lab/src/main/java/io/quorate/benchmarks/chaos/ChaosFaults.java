package io.quorate.benchmarks.chaos;

import io.quorate.benchmarks.chaos.PartitionableNetwork.Link;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Injects the faults of a chaos run into real replica processes: kills, pauses, lost disks and network cuts. Faults
 * come in rounds of one to three that overlap. The kinds are drawn from a shuffled list, so each occurs once before any
 * occurs again.
 *
 * <p>A kill hits one replica, the leader, all four, or one again while it restarts. A pause is a {@code SIGSTOP} of one
 * replica or the leader. A cut isolates the leader, splits the replicas two against two, makes one mute or deaf, blocks
 * a random third of all directions including the clients', or follows the leader. Each fault is held for 0.2 to 8 s.
 */
final class ChaosFaults {
    enum Kind {
        KILL_ONE,
        KILL_LEADER,
        KILL_ALL,
        KILL_RESTARTING,
        PAUSE_ONE,
        PAUSE_LEADER,
        WIPE,
        ISOLATE_LEADER,
        SPLIT,
        ONE_WAY,
        RANDOM_LINKS,
        MOVING,
        SEVER;

        String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final int N = ProcessCluster.IDS.size();

    private final ChaosReplicas replicas;
    private final PartitionableNetwork network;
    private final Random random;
    private final Consumer<String> journal;
    private final List<Kind> deck = new ArrayList<>();
    private final Map<String, Integer> counts = new TreeMap<>();

    ChaosFaults(ChaosReplicas replicas, PartitionableNetwork network, long seed, Consumer<String> journal) {
        this.replicas = replicas;
        this.network = network;
        this.random = new Random(seed);
        this.journal = journal;
    }

    Map<String, Integer> counts() {
        return counts;
    }

    /**
     * Injects one round of faults, and then ends them all. Every replica must be voting at the start, so that the one
     * disk that a round may wipe is within f.
     */
    void round(int leader) throws IOException, InterruptedException {
        boolean wiped = false;
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            if (deck.isEmpty()) {
                deck.addAll(List.of(Kind.values()));
                Collections.shuffle(deck, random);
            }
            if (wiped && deck.get(0) == Kind.WIPE) {
                break;
            }
            Kind kind = deck.remove(0);
            wiped |= kind == Kind.WIPE;
            counts.merge(kind.word(), 1, Integer::sum);
            inject(kind, leader, random.nextInt(N));
            // Some faults end within leader.timeout. Others outlast a call's deadline and the timeout of a silent
            // connection.
            hold(random.nextBoolean() ? 2000 : 8000);
        }
        journal.accept("heal");
        network.cut(link -> false);
        replicas.revive();
    }

    private void inject(Kind kind, int leader, int any) throws IOException, InterruptedException {
        switch (kind) {
            case KILL_ONE -> kill(List.of(any));
            case KILL_LEADER -> kill(List.of(leader));
            case KILL_ALL -> kill(ProcessCluster.IDS);
            case KILL_RESTARTING -> {
                kill(List.of(any));
                journal.accept("start or wake every replica");
                replicas.revive();
                hold(3000);
                kill(List.of(any));
            }
            case PAUSE_ONE -> pause(any);
            case PAUSE_LEADER -> pause(leader);
            case WIPE -> {
                journal.accept("kill and wipe " + any);
                replicas.wipe(any);
            }
            case ISOLATE_LEADER -> separate(Set.of(leader));
            case SPLIT -> separate(Set.of(any, (any + 1 + random.nextInt(N - 1)) % N));
            case ONE_WAY -> {
                int victim = random.nextBoolean() ? leader : any;
                boolean mute = random.nextBoolean();
                cut(link -> (mute ? link.from() : link.to()) == victim);
            }
            case RANDOM_LINKS -> cut(link -> random.nextInt(3) == 0);
            case MOVING -> {
                // Isolate the replicas in the order in which they lead, so that the cut follows the leader.
                for (int step = 0; step < N; step++) {
                    separate(Set.of((leader + step) % N));
                    hold(4000);
                }
            }
            case SEVER -> {
                journal.accept("break every connection");
                network.sever();
            }
        }
    }

    private void kill(List<Integer> ids) throws IOException {
        journal.accept("kill " + ids);
        replicas.kill(ids);
    }

    private void pause(int id) throws IOException, InterruptedException {
        journal.accept("pause " + id);
        replicas.pause(id);
    }

    /** Partitions the replicas into this side and the rest. Clients still reach both sides. */
    private void separate(Set<Integer> side) {
        cut(link -> link.joinsReplicas() && side.contains(link.from()) != side.contains(link.to()));
    }

    private void cut(Predicate<Link> which) {
        List<Link> links = Link.ALL.stream().filter(which).toList();
        journal.accept("cut " + links);
        network.cut(links::contains);
    }

    private void hold(int mostMillis) throws InterruptedException {
        Thread.sleep(random.nextInt(mostMillis / 10, mostMillis));
    }
}
