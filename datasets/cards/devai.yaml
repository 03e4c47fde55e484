summary: 1,098 checklist entries on three coding agents' work, by people and by a judge
licence: MIT
credit: DevAI and Agent-as-a-Judge (metauto.ai), and the people who judged the work.
repository: metauto-ai/agent-as-a-judge
commit: "43c2fa7b84ef0c1522e8250576e6798bace29dd0"
files:  # Checksums are taken with CR LF read as LF.
  - name: judgment
    path: benchmark/judgment
    sha256: "0b248383eb5e6b4dcd9e29b58ce4b5cc6f12e5150b6a622778107cefba4a43fa"
    each:
      - [GPT-Pilot, MetaGPT, OpenHands]
      - [human_as_a_judge, agent_as_a_judge/gray_box]
      -
        - 01_Image_Classification_ResNet18_Fashion_MNIST_DL.json
        - 02_Maze_Solver_Q_Learning_Gridworld_RL.json
        - 03_Text_Classification_NaiveBayes_20Newsgroups_ML.json
        - 04_Text_Generation_GPT2_Prompts_DL.json
        - 05_Game_Simulation_DQN_CartPole_v1_RL.json
        - 06_Sentiment_Analysis_SVM_Sentiment140_ML.json
        - 07_Image_Super_Resolution_SRCNN_Set5_DL.json
        - 08_Robot_Control_PPO_PyBullet_RL.json
        - 09_Recommendation_System_NCF_MovieLens_ML.json
        - 10_Face_Recognition_FaceNet_LFW_DL.json
        - 11_House_Price_Prediction_LinearRegression_BostonHousing_ML.json
        - 12_Spam_Detection_SVM_Enron_ML.json
        - 13_Style_Transfer_Perceptual_Loss_CustomImages_DL.json
        - 14_Customer_Churn_Prediction_LogisticRegression_Telco_ML.json
        - 15_Image_Captioning_ShowAndTell_Flickr8k_DL.json
        - 16_Credit_Scoring_DecisionTree_GermanCredit_ML.json
        - 17_Heart_Disease_Prediction_XGBoost_UCI_ML.json
        - 18_Image_Enhancement_SRGAN_DIV2K_DL.json
        - 19_Time_Series_Forecasting_Seq2Seq_LSTM_Rossmann_ML.json
        - 20_Car_Price_Prediction_RandomForest_CarPrices_ML.json
        - 21_Iris_Classification_SVM_Iris_ML.json
        - 22_Sentiment_Analysis_LSTM_IMDb_DL.json
        - 23_Wine_Quality_Prediction_DecisionTree_WineQuality_ML.json
        - 24_Diabetes_Prediction_LogisticRegression_PimaIndians_ML.json
        - 25_Speech_Emotion_Recognition_CNN_LSTM_RAVDESS_DL.json
        - 26_Mushroom_Classification_RandomForest_Mushroom_ML.json
        - 27_Image_Generation_DCGAN_MNIST_DL.json
        - 28_Stock_Price_Prediction_LSTM_YahooFinance_ML.json
        - 29_Financial_Time_Series_Prediction_LSTM_ML.json
        - 30_Image_Segmentation_UNet_PascalVOC_DL.json
        - 31_Cancer_Prediction_SVM_BreastCancer_ML.json
        - 32_Weather_Data_Analysis_LinearRegression_Weather_ML.json
        - 33_Object_Detection_YOLOv3_COCO_DL.json
        - 34_Customer_Segmentation_KMeans_CustomerSegmentation_ML.json
        - 35_Loan_Default_Prediction_RandomForest_LendingClub_ML.json
        - 36_Music_Emotion_Classification_SVM_GTZAN_ML.json
        - 37_Lane_Detection_ResNet50_TuSimple_DL.json
        - 38_Object_Tracking_Siamese_OTB50_DL.json
        - 39_Drug_Response_Prediction_SVM_GDSC_ML.json
        - 40_Text_Summarization_BART_CNNDailyMail_DL.json
        - 41_Stock_Classification_KNN_YahooFinance_ML.json
        - 42_Medical_Image_Classification_DenseNet121_ChestXray_DL.json
        - 43_Social_Network_Analysis_GCN_Cora_ML.json
        - 44_Text_Classification_BERT_AGNews_DL.json
        - 45_Product_Recommendation_MatrixFactorization_AmazonReviews_ML.json
        - 46_Speech_Recognition_DeepSpeech_LibriSpeech_DL.json
        - 47_Network_Traffic_Analysis_KMeans_NetworkTraffic_ML.json
        - 48_Stock_Trading_Simulation_PPO_HistoricalData_RL.json
        - 49_Explainable_AI_LIME_Titanic_ML.json
        - 50_Math_Problem_Solving_Transformer_DeepMindMath_DL.json
        - 51_Devin_AI_Software_Engineer_Plants_Secret_Messages_in_Images.json
        - 52_Devin_AI_Trains_an_AI.json
        - 53_Devin_Upwork_Side_Hustle.json
        - 54_Mock_OpenAI_API_Response_Analyzer_App.json
        - 55_SQLite_Database_Viewer_and_Analyzer_App.json
notes:
  - >-
    Each of 55 tasks has its own requirements, which are its checklist, at one point each. Three agents did each task, and a task is one group.
  - >-
    The agents' work is not in these files, so a project's responses only name it, and only the recorded judge can be run.
agree: --judge judge --human human --group task
config: |
  rubric:
    name: devai
    criteria:
      - {id: done, text: The work meets the task's requirements, checklist: true}
  labelled: items.jsonl
  judges:
    agent-as-a-judge: {kind: recorded, table: verdicts.jsonl}
