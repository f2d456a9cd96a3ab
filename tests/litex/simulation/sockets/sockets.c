// A module for litex_sim that joins a stream's pads to a packet socket, which the simulator inherits.
// LiteX's own modules listen on every interface, or need a tap device.
//
// The variable SOCKET_<pads> gives the descriptor. A packet is a run of cycles with `valid`, either way.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "error.h"
#include "modules.h"

enum { PACKET_BYTES = 2048, POLL_CYCLES = 64 };

struct side {
  unsigned char *valid, *ready, *data, packet[PACKET_BYTES];
  int length;
};

struct session {
  struct side source, sink;
  unsigned char *clock;
  clk_edge_state_t edge;
  int socket, taken, idle_cycles;
};

static unsigned char *pad(struct pad_list_s *list, const char *name) {
  struct pad_s *pad = list->pads;
  while (strcmp(pad->name, name)) pad++;
  return pad->signal;
}

static int create(void **session, char *arguments) {
  *session = calloc(1, sizeof(struct session));
  return *session ? RC_OK : RC_NOENMEM;
}

static int add_pads(void *session, struct pad_list_s *list) {
  struct session *s = session;
  if (!strcmp(list->name, "sys_clk")) {
    s->clock = pad(list, "sys_clk");
    return RC_OK;
  }
  char variable[64];
  snprintf(variable, sizeof variable, "SOCKET_%s", list->name);
  s->socket = atoi(getenv(variable));
  s->source = (struct side){pad(list, "source_valid"), pad(list, "source_ready"), pad(list, "source_data")};
  s->sink = (struct side){pad(list, "sink_valid"), pad(list, "sink_ready"), pad(list, "sink_data")};
  return RC_OK;
}

static int tick(void *session, uint64_t time) {
  struct session *s = session;
  if (!clk_pos_edge(&s->edge, *s->clock)) return RC_OK;

  *s->source.ready = 1;
  if (*s->source.valid) {
    s->source.packet[s->source.length++] = *s->source.data;
  } else if (s->source.length) {
    send(s->socket, s->source.packet, s->source.length, 0);
    s->source.length = 0;
  }

  *s->sink.valid = s->taken < s->sink.length;
  if (*s->sink.valid) {
    *s->sink.data = s->sink.packet[s->taken];
    s->taken += *s->sink.ready;
  } else if (++s->idle_cycles == POLL_CYCLES) {
    s->sink.length = recv(s->socket, s->sink.packet, PACKET_BYTES, MSG_DONTWAIT);
    if (s->sink.length == 0) exit(0);  // The test has gone.
    s->taken = s->idle_cycles = 0;
  }
  return RC_OK;
}

int litex_sim_ext_module_init(int (*register_module)(struct ext_module_s *)) {
  static struct ext_module_s module = {"sockets", NULL, create, add_pads, NULL, tick};
  return register_module(&module);
}
