public class Examples extends SnippetFixtures {
    interface Shown {
        //@ run public interface Service
    }

    public void theInterfaceIsTheRealOne() {
        assertExcerpt(Shown.Service.class, Service.class);
    }

    public void aReplicaRunsUntilItIsClosed() {
        Client client = closing(describe(Counter::new).build()).client();
        //@ after Replica.start => assertThat(text(client.invoke(bytes("")))).isEqualTo("1"); new Thread(replica::close).start();
        //@ run replica.stopped().join()
    }

    public void settingATimerAgainMovesIt() {
        SoloCluster<Leases> cluster = solo(Leases::new);
        Client client = cluster.client("ada");
        for (int renewal = 0; renewal < 2; renewal++) {
            client.invoke(bytes(""));
            cluster.advance(Duration.ofSeconds(6));
        }
        assertThat(cluster.service().leases).hasSize(1);
        cluster.advance(Duration.ofSeconds(6));
        assertThat(cluster.service().leases).isEmpty();
    }

    public void aParkedCommandIsAnsweredLater() throws InterruptedException {
        SoloCluster<Items> cluster = solo(Items::new);
        Client client = cluster.client("ada");
        byte[] take = {};
        client.submit(take, Duration.ofMinutes(1)).cancel(false);
        assertThat(cluster.service().takers).isEmpty();

        CompletableFuture<byte[]> taken = CompletableFuture.supplyAsync(() -> {
            //@ run client.invoke(take
            return item;
        });
        await("the taker is parked", () -> text(client.query(bytes(""))).equals("1"));
        cluster.advance(Duration.ofMinutes(59));
        client.invoke(bytes("parcel"));
        assertThat(text(taken.join())).isEqualTo("parcel");
        assertThat(cluster.service().items).isEmpty();
    }

    public void theAdministratorManagesIdentities() {
        LocalCluster cluster = cluster(Callers::new);
        Client intern = cluster.client("intern");
        intern.invoke(bytes(""));
        byte[] grant = {};
        //@ after addClient => assertThat(text(connect(billing).invoke(grant))).isEqualTo("billing");
        //@ swap administrator.invoke(grant) => assertThat(text(administrator.invoke(grant))).isEqualTo("the administrator")
        //@ run Administrator.connect
        assertThatThrownBy(() -> cluster.client("intern").invoke(grant)).isInstanceOf(DeniedException.class);
    }

    private Client connect(Credentials credentials) {
        return closing(Client.builder().credentials(credentials).connect());
    }

    static class Leases extends Sketch {
        final Set<Long> leases = new TreeSet<>();

        public byte[] execute(Command command) {
            long leaseId = 7;
            Duration ttl = Duration.ofSeconds(10);
            leases.add(leaseId);
            //@ line command.setTimer
            return bytes("");
        }

        //@ line void onTimer
    }

    static class Items extends Sketch {
        final Queue<Long> takers = new ArrayDeque<>();
        final Queue<byte[]> items = new ArrayDeque<>();

        public byte[] execute(Command command) {
            Step step = command;
            byte[] item = command.payload();
            if (item.length == 0) {
                //@ line command.park()
            } else {
                //@ line step.reply
            }
            return bytes("ignored");
        }

        public byte[] query(Query query) {
            return bytes(Integer.toString(takers.size()));
        }

        //@ line void onAbandoned
    }

    static class Callers extends Sketch {
        public byte[] execute(Command command) {
            return bytes(command.byAdministrator() ? "the administrator" : command.caller());
        }
    }

    /** None of these examples restarts a replica. */
    abstract static class Sketch implements Service {
        public byte[] query(Query query) {
            return bytes("");
        }

        public void snapshot(OutputStream out) {}

        public void restore(InputStream in) {}
    }
}
