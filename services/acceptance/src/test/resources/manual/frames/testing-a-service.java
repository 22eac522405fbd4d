public class Examples extends SnippetFixtures {
    public void aServiceIsChecked() {
        // Each seed simulates a whole cluster.
        //@ swap .seeds(0, 50) => .seeds(0, 1)
        //@ run ServiceCheck.of
    }

    public void aSoloClusterRestartsAndFiresTimers() {
        byte[] take = {};
        //@ after SoloCluster.of => Queue first = closing(cluster).service();
        //@ after cluster.restart() => assertThat(cluster.service()).isNotSameAs(first); assertThat(taken).isNotDone();
        //@ run SoloCluster.of
        assertThat(text(taken.getNow(bytes("still parked")))).isEqualTo("empty");
    }

    /** Always empty, which it tells a taker after five seconds. */
    static class Queue implements Service {
        public byte[] execute(Command command) {
            command.setTimer(command.park(), command.time().plusSeconds(5));
            return bytes("");
        }

        public void onTimer(long ticket, Step step) {
            step.reply(ticket, bytes("empty"));
        }

        public byte[] query(Query query) {
            return bytes("");
        }

        public void snapshot(OutputStream out) {}

        public void restore(InputStream in) {}
    }
}
