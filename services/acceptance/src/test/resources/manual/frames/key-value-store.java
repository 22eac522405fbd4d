import io.quorate.kv.*;

public class Examples extends SnippetFixtures {
    private final KeyValueClient store =
            new KeyValueClient(solo(KeyValueStore::new).client("client"));

    public void aKeyIsWrittenAndRead() {
        cluster(KeyValueStore::new);
        //@ after store.get( => assertThat(name).contains("Ann");
        //@ run new KeyValueClient(client)
        assertThat(printed).containsExactly("user/ann Ann");
    }

    public void aTransactionMovesMoney() {
        store.put("account/ann", "20");
        //@ run Condition.revisionIs
        assertThat(printed).containsExactly("5");
        assertThat(store.get("account/ann")).contains("15");
    }

    public void anIdempotencyKeyRunsAWriteOnce() {
        for (int attempt = 0; attempt < 2; attempt++) {
            //@ run store.once
        }
        assertThat(store.get("account/ann")).contains("-5");
    }

    public void aWatchGoesOnFromAScan() throws InterruptedException {
        store.put("config/old", "1");
        List<String> seen = new ArrayList<>();
        //@ after Outcome now => store.put("config/new", "2"); store.delete("config/old");
        //@ after watch.next() => seen.add(change.keyText()); if (change.isDeletion()) break;
        //@ run store.watch
        assertThat(now.result(all)).hasSize(1);
        assertThat(seen).containsExactly("config/new", "config/old");
    }

    public void aLeaseIsRenewedUntilItIsClosed() throws InterruptedException {
        //@ after store.run => awaitRenewal(lease); assertThat(store.get("worker/a")).isPresent(); lease.close();
        //@ run store.lease
        assertThat(store.get("worker/a")).isEmpty();
    }

    public void aLockFencesItsWrites() throws InterruptedException {
        List<Long> tokens = new ArrayList<>();
        Storage storage = (report, token) -> tokens.add(token);
        String report = "figures";
        for (int holder = 0; holder < 2; holder++) {
            //@ run store.lock
        }
        assertThat(store.get("report/state")).contains("done");
        assertThat(tokens.get(1)).isGreaterThan(tokens.get(0));
    }

    private static void awaitRenewal(Lease lease) throws InterruptedException {
        Instant later = Instant.now().plus(lease.remaining()).plusSeconds(1);
        await(
                "the lease is renewed",
                () -> lease.isAlive() && Instant.now().plus(lease.remaining()).isAfter(later));
    }

    private interface Storage {
        void write(String report, long token);
    }
}
