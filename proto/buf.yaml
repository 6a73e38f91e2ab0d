version: v2
lint:
  use: [STANDARD]
  # Released names cannot change. Each exception covers only the files that were released so.
  ignore_only:
    # StreamMoves and SubmitMoves are two doors for the same MoveBatch and BatchResult, so that a
    # sender can resend a batch through either.
    RPC_REQUEST_RESPONSE_UNIQUE: [surefoot/v1/moves.proto]
    RPC_REQUEST_STANDARD_NAME: [surefoot/v1/moves.proto]
    # These answer with the thing itself: BatchResult, PlayerReport, CorrectionStatistics,
    # AgreementStatistics and Fault.
    RPC_RESPONSE_STANDARD_NAME:
      - surefoot/v1/moves.proto
      - surefoot/v1/reports.proto
      - surefoot/v1/self_checks.proto
breaking:
  # The strictest set, because games compile code that is generated file by file.
  use: [FILE]
